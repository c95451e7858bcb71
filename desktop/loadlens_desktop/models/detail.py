"""One model version: its verdict, its test, its causes and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QSizePolicy

from loadlens.monitor.model import Model
from loadlens.pipeline.retraining import Figures
from loadlens.training.comparison_verdict import Standing
from loadlens_desktop.models.actions import export_model, promote
from loadlens_desktop.models.confusion import Confusion
from loadlens_desktop.models.figures import ByCause, Headlines
from loadlens_desktop.models.makeup import KnownCauses, Recipe
from loadlens_desktop.theme import set_look, set_state
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, row, scrolling
from loadlens_desktop.widgets.sections import sections
from loadlens_desktop.wording import date_time
from loadlens_desktop.workspace import Workspace

_LEAST_TABS_HEIGHT = 240


@dataclass(frozen=True)
class VersionView:
    version: str
    """Empty for the bundled model."""
    is_active: bool
    model: Model | None
    figures: Figures | None
    trouble: str = ""
    """Why the model could not be read."""


class VersionDetail(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._version = workspace, ""
        self._title, self._badge, self._trained = Text(kind="title"), Text(kind="badge"), Text(kind="muted")
        self.verdict, self._caveats = Text(kind="heading", wrap=True), Text(kind="muted", wrap=True)
        self.headlines, self.by_cause, self.confusion = Headlines(), ByCause(), Confusion(workspace)
        self.known_causes, self._recipe = KnownCauses(), Recipe()
        self._promote = button(self.tr("Make active"), lambda: promote(workspace, self, self._version))
        self._export = button(self.tr("Export…"), lambda: export_model(workspace, self, self._version))
        self._pages = (
            (self.tr("Test"), scrolling(self.headlines)),
            (self.tr("Test by cause"), self.by_cause),
            (self.tr("Confusion matrix"), self.confusion),
            (self.tr("Causes it knows"), self.known_causes),
            (self.tr("Settings and notes"), scrolling(self._recipe)),
        )
        self.tabs = sections(*self._pages)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.tabs.setMinimumHeight(_LEAST_TABS_HEIGHT)
        heading = row(self._title, row(self._badge), self._trained, STRETCH, self._promote, self._export, spacing=12)
        layout = column(heading, column(self.verdict, self._caveats, spacing=2), self.tabs)
        layout.setStretch(2, 1)
        layout.setContentsMargins(12, 10, 12, 12)
        self.setLayout(layout)

    def show_version(self, view: VersionView) -> None:
        workspace, model, figures = self._workspace, view.model, view.figures
        self._version = view.version
        self._title.setText(self.tr("Model {}").format(view.version) if view.version else self.tr("Bundled demo model"))
        self._badge.setText(self.tr("ACTIVE") if view.is_active else self.tr("NOT IN USE"))
        set_state(self._badge, "active" if view.is_active else "off")
        trained = [self.tr("trained {}").format(date_time(model.trained_ms, workspace.zone))] if model else []
        self._trained.setText(", ".join(trained + [self.tr("on simulated data")] * workspace.site.is_simulated))
        self._promote.setVisible(bool(view.version and model and not view.is_active))
        self._promote.setEnabled(workspace.is_writable)
        set_look(self._promote, "kind", "" if figures and figures.verdict.standing == Standing.WORSE else "primary")
        self._export.setVisible(bool(view.version and model))
        self._show_verdict(view)
        comparison = figures.comparison if figures else None
        events = comparison.candidate.events if comparison else None
        self._show_tabs([events, events and events.faults, events and events.confusion, model, model])
        if comparison and model:
            self.headlines.show_comparison(comparison, model, workspace.names, workspace.zone)
            self.by_cause.show_comparison(comparison, view.version)
            self.confusion.show_comparison(comparison, view.version)
        if model:
            self.known_causes.show_model(model, is_bundled=not view.version)
            self._recipe.show_model(model, workspace.zone)

    def _show_tabs(self, contents: Sequence[object]) -> None:
        """Tabs without contents are removed, since hidden ones leave a hole in a styled tab bar."""
        current = self.tabs.currentWidget()
        self.tabs.clear()
        for (title, page), content in zip(self._pages, contents, strict=True):
            if content:
                self.tabs.addTab(page, title)
        self.tabs.setCurrentIndex(max(self.tabs.indexOf(current), 0))

    def _show_verdict(self, view: VersionView) -> None:
        if view.version:
            untested = self.tr("This model was trained elsewhere, so it has not been tested here.")
        else:
            untested = self.tr("This model comes with LoadLens, and suits the demo unit only.")
        self.verdict.setText(view.trouble or (view.figures.verdict.sentence if view.figures else untested))
        set_state(self.verdict, "major" if view.trouble else "normal")
        self._caveats.setText(" ".join(view.figures.verdict.caveats) if view.figures else "")
        self._caveats.setVisible(bool(self._caveats.text()))
