"""The list of events beside the chosen one, and what can be done to those selected."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedWidget

from loadlens.review.findings import Finding, ReviewState
from loadlens.review.labelling import Entry, label_events
from loadlens.store.records import Verdict
from loadlens_desktop.reviewing import words
from loadlens_desktop.reviewing.event_list import EventList
from loadlens_desktop.reviewing.event_panel import EventPanel
from loadlens_desktop.reviewing.label_dialog import edit_review
from loadlens_desktop.reviewing.listing import Listing
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, Panel, ShortText, Text, button, column, row
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.wording import date_time, duration, event_cost, signed
from loadlens_desktop.workspace import Workspace

_LIST_SHARE = 0.57
_WIDEST_LIST = 850


class EventBrowser(QSplitter):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=8)
        self._workspace = workspace
        self.list, self.panel = EventList(), EventPanel(workspace)
        self.title, self.facts, self.badge = ShortText(kind="title"), ShortText(), Text(kind="badge")
        self._buttons: dict[QAction, QPushButton] = {}
        self._confirm = self._command(self.tr("Confirm"), self._confirm_causes, "C", kind="primary")
        self._label = self._command(self.tr("Correct or note…"), self._edit, "L")
        self._normal = self._command(self.tr("Normal"), self._mark_normal, "N")
        self._replay = self._command(self.tr("Replay"), self._start_replay, "R")
        self._report = self._command(self.tr("Report…"), workspace.commands["event_report"].trigger, "P")
        confirm, label, normal, replay, report = self._buttons.values()
        head = column(row(self.title, STRETCH, self.badge), self.facts, spacing=2)
        self._empty, self._right = EmptyState("heading"), QStackedWidget()
        self._right.addWidget(self._empty)
        self._right.addWidget(
            Panel(column(head, row(confirm, label, normal, STRETCH, replay, report), self.panel, spacing=6))
        )
        self.addWidget(self.list)
        self.addWidget(self._right)
        self._is_user_sized = False
        self.splitterMoved.connect(self._keep_user_sizes)
        # One change of selection sends several signals.
        self._selecting = QTimer(self, singleShot=True, interval=0)
        self._selecting.timeout.connect(self._show_selection)
        self.list.selection_changed.connect(self._selecting.start)
        self.list.table.activated.connect(self._label.trigger)
        self.list.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def settled(self) -> bool:
        return not self._selecting.isActive()

    def show_listing(self, listing: Listing) -> None:
        self.list.table.suit_site(has_load=self._workspace.site.load is not None)
        self.list.show_listing(listing)
        if listing.events.findings:
            self._empty.explain(self.tr("No event matches"), self.tr("Change the search or the filters."))
        else:
            self._empty.explain(self.tr("No events in this period"), self._why_no_events())
        self._selecting.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._is_user_sized:
            list_width = min(round(_LIST_SHARE * self.width()), _WIDEST_LIST)
            self.setSizes([list_width, self.width() - self.handleWidth() - list_width])

    def _keep_user_sizes(self) -> None:
        self._is_user_sized = True

    def _why_no_events(self) -> str:
        if self._workspace.site.load or self._workspace.model:
            return self.tr("Nothing was found amiss in the data that there is for it.")
        return self.tr("Choose the load command and output under Site > Settings, or train a model, to get events.")

    def _command(self, caption: str, on_trigger: Callable[[], object], key: str, kind: str = "") -> QAction:
        """A button, and an item in the table's menu whose key works while the table has the focus."""
        action = QAction(caption, self, shortcut=QKeySequence(key), shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: on_trigger())
        self.list.table.addAction(action)
        self._buttons[action] = button(
            caption, action.trigger, kind=kind, tip=self.tr("Press {} in the list").format(key)
        )
        action.enabledChanged.connect(self._buttons[action].setEnabled)
        return action

    def _show_selection(self) -> None:
        current, selected = self.list.current, self.list.selected
        self._right.setCurrentIndex(int(current is not None))
        stands = current is not None and not current.record.withdrawn
        can_label = stands and self._workspace.is_writable
        self._confirm.setEnabled(can_label and bool(self._unconfirmed()))
        self._label.setEnabled(can_label)
        self._normal.setEnabled(can_label and any(finding.state != ReviewState.NORMAL for finding in selected))
        self._replay.setEnabled(current is not None)
        self._report.setEnabled(stands)
        if current and self._workspace.is_open:
            self._show_head(current, len(selected))
            self.panel.show_event(current)

    def _show_head(self, finding: Finding, selected: int) -> None:
        event = finding.event
        facts = [words.kind_name(event), date_time(event.start_ms, self._workspace.zone), duration(finding.duration_ms)]
        if event.is_open:
            facts[-1] = self.tr("{} so far").format(facts[-1])
        if event.kind == "load":
            facts += [self.tr("peak {}").format(signed(event.peak_deviation_mw, self.tr("MW"), 0)), event_cost(event)]
        self.title.setText(words.causes_text(finding))
        self.facts.setText("  ·  ".join(facts))
        state = self.tr("Withdrawn") if finding.record.withdrawn else words.state_name(finding.state)
        self.badge.setText(self.tr("{:,} SELECTED").format(selected) if selected > 1 else state.upper())
        set_state(self.badge, "active" if selected > 1 else "normal" if finding.is_settled else "off")

    def _unconfirmed(self) -> list[Finding]:
        by_own_review = (ReviewState.CONFIRMED, ReviewState.CORRECTED)
        return [finding for finding in self.list.selected if finding.causes and finding.state not in by_own_review]

    def _confirm_causes(self) -> None:
        entries = {finding.id: Entry(Verdict.CAUSES, finding.causes) for finding in self._unconfirmed()}
        self._workspace.write(partial(label_events, entries=entries))

    def _mark_normal(self) -> None:
        entries = {finding.id: Entry(Verdict.NORMAL) for finding in self.list.selected}
        self._workspace.write(partial(label_events, entries=entries))

    def _edit(self) -> None:
        edit_review(self._workspace, [finding.record for finding in self.list.selected], self)

    def _start_replay(self) -> None:
        if current := self.list.current:
            self._workspace.replay(current.record)
