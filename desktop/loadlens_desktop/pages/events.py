"""The Events page: a period's events, its losses and its labelled spans."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from loadlens.base.clock import DAY_MS
from loadlens.review.losses import Share
from loadlens_desktop.pages.base import Page
from loadlens_desktop.reviewing.event_browser import EventBrowser
from loadlens_desktop.reviewing.listing import Listing, read_listing
from loadlens_desktop.reviewing.losses_panel import LossesPanel
from loadlens_desktop.reviewing.spans_panel import SpansPanel
from loadlens_desktop.reviewing.words import share_name
from loadlens_desktop.widgets.basics import STRETCH, button, column, row
from loadlens_desktop.widgets.period_picker import PeriodChoice, PeriodPicker
from loadlens_desktop.widgets.sections import section_tabs
from loadlens_desktop.workspace import Workspace

LIST_TAB, LOSSES_TAB, SPANS_TAB = range(3)
_LIVE_REFRESH_MS = 30_000
_LIVE_PERIOD = PeriodChoice(7 * DAY_MS)
"""Until another is chosen. All of a watched site's events would bury this week's, and grow without end."""


class EventsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.listing: Listing | None = None
        self._requested_id, self._is_period_chosen = "", False
        self.picker = PeriodPicker()
        self.browser, self.losses, self.spans = EventBrowser(workspace), LossesPanel(workspace), SpansPanel(workspace)
        self.tabs = section_tabs(self.tr("List"), self.tr("Losses and tracking"), self.tr("Labelled spans"))
        self._views = QStackedWidget()
        for view in (self.browser, self.losses, self.spans):
            self._views.addWidget(view)
        report = button(self.tr("Report on this period…"), workspace.commands["period_report"].trigger)
        self.set_content(column(row(self.tabs, STRETCH, self.picker, report), self._views))
        # New rows only move the period's end, which is not worth reading it again every few seconds.
        self._live_refresh = QTimer(self, singleShot=True, interval=_LIVE_REFRESH_MS)
        self._live_refresh.timeout.connect(self.invalidate)
        self._connect()

    @property
    def settled(self) -> bool:
        return super().settled and self.browser.settled

    def refresh(self) -> None:
        if not self._is_period_chosen:
            self.picker.choose(_LIVE_PERIOD if self.workspace.live.is_watching else PeriodChoice())
        self.worker.follow(partial(read_listing, self.workspace.folder, self.picker.choice, self.listing), self._show)

    def _connect(self) -> None:
        self.workspace.data_changed.connect(self._refresh_soon)
        self.workspace.journal_changed.connect(self.invalidate)
        self.workspace.live.changed.connect(self.invalidate)
        self.workspace.site_closing.connect(self._forget_site)
        self.workspace.event_requested.connect(self._request_event)
        self.picker.changed.connect(self._change_period)
        self.tabs.currentChanged.connect(self._show_tab)
        self.losses.share_clicked.connect(self._list_share)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._start_search)

    def _show(self, listing: Listing | None) -> None:
        self.listing = listing
        if listing is None:
            self.show_no_data()
            return
        self.show_content()
        self.picker.show_data(listing.whole, listing.zone)
        self.browser.show_listing(listing)
        self._reveal_requested(listing)
        self._show_tab()

    def _show_tab(self) -> None:
        self._views.setCurrentIndex(tab := self.tabs.currentIndex())
        if self.listing and tab == LOSSES_TAB:
            self.losses.show_events(self.listing.events)
        else:
            self.losses.clear()
        if self.listing and tab == SPANS_TAB:
            self.spans.show_spans(self.listing.spans)

    def _refresh_soon(self) -> None:
        if self.listing is None:
            self.invalidate()
        elif not self._live_refresh.isActive():
            self._live_refresh.start()

    def _change_period(self) -> None:
        self._is_period_chosen = True
        self.worker.cancel()
        self.losses.clear()
        self.invalidate()

    def _forget_site(self) -> None:
        self.listing, self._requested_id, self._is_period_chosen = None, "", False
        self.browser.list.forget()
        self.losses.clear()

    def _request_event(self, event_id: str) -> None:
        self._requested_id = event_id
        self.tabs.setCurrentIndex(LIST_TAB)
        self.invalidate()

    def _reveal_requested(self, listing: Listing) -> None:
        if not self._requested_id:
            return
        if self.browser.list.reveal(self._requested_id) or listing.events.period == listing.whole:
            self._requested_id = ""
        else:
            self.picker.choose(PeriodChoice())
            self._change_period()

    def _list_share(self, share: Share) -> None:
        self.browser.list.show_only(share_name(share), share.event_ids)
        self.tabs.setCurrentIndex(LIST_TAB)

    def _start_search(self) -> None:
        self.tabs.setCurrentIndex(LIST_TAB)
        self.browser.list.search.setFocus()
        self.browser.list.search.selectAll()
