"""The site's name and place, how much history it keeps, its PIN and its grid's standards."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLayout, QLineEdit, QSizePolicy

from loadlens.pipeline.setting_up import new_site_path
from loadlens.plant.site import HistorySettings, IndexSettings
from loadlens.plant.zone_names import zone_names
from loadlens.store.pin import SHORTEST_PIN
from loadlens_desktop.dialogs.files import ask_folder
from loadlens_desktop.widgets.basics import STRETCH, Panel, ShortText, Text, button, column, holder, row
from loadlens_desktop.widgets.fields import NumberField, form
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wording import tr


class SiteStep(Step):
    needs_data = False

    def __init__(self, draft: Draft, path: Path | None, has_pin: bool) -> None:
        """`path` is that of a site that exists already."""
        hint = tr("Every step can be changed later, under Site > Settings.") if path is None else ""
        super().__init__(draft, tr("Site"), tr("Name the site") if path is None else tr("Name, history and PIN"), hint)
        self._path, self._parent_folder, self._had_pin = path, draft.workspace.preferences.sites_folder, has_pin
        self.name_field = QLineEdit(maxLength=120)
        self.name_field.textEdited.connect(self._write)
        self._folder = ShortText(kind="muted")
        self.zone = QComboBox(maxVisibleItems=20)
        self.zone.activated.connect(self._write)
        self.period = NumberField(self.tr("s"), 0, 86_400, self._write, 0, self.tr("From the data"))
        self.keep_days = NumberField(self.tr("days"), 0, 36_500, self._write, 0, self.tr("For ever"))
        self.learn = QCheckBox(self.tr("Learn from these exports straight away"), self)
        self.learn.setChecked(True)
        self.learn.setVisible(path is None)
        self.guard = QCheckBox(self.tr("Ask for a PIN before set-up and model changes"))
        self.guard.setChecked(has_pin)
        unchanged = self.tr("Unchanged") if has_pin else self.tr("{} or more characters").format(SHORTEST_PIN)
        self.pin, self.pin_again = (
            QLineEdit(placeholderText=unchanged, echoMode=QLineEdit.EchoMode.Password) for _ in range(2)
        )
        for field in (self.pin, self.pin_again):
            field.setEnabled(has_pin)
            self.guard.toggled.connect(field.setEnabled)
            field.textEdited.connect(draft.changed)
        self.guard.toggled.connect(draft.changed)
        self._indices = {
            "dead_band_pct": (self.tr("Dead band"), NumberField("%", 0.01, 20, self._write, 2)),
            "rate_pct_per_min": (self.tr("Standard rate"), NumberField(self.tr("%/min"), 0.01, 100, self._write, 2)),
            "error_pct": (self.tr("Allowed error"), NumberField("%", 0.01, 20, self._write, 2)),
            "response_s": (self.tr("Response time"), NumberField(self.tr("s"), 1, 3600, self._write, 0)),
        }
        self.setLayout(column(self._panels(), self.learn, STRETCH, spacing=12))

    @property
    def path(self) -> Path:
        return self._path or new_site_path(self._parent_folder, self.draft.site.name)

    @property
    def new_pin(self) -> str | None:
        """Empty to remove the PIN, and None to leave things as they are."""
        if self.guard.isChecked():
            return self.pin.text() or None
        return "" if self._had_pin else None

    @property
    def summary(self) -> str:
        return self.draft.site.name

    @property
    def problem(self) -> str:
        if self.isVisible() and not self.name_field.text().strip():
            return self.tr("Give the site a name.")
        if not self.guard.isChecked() or (self._had_pin and not self.pin.text() and not self.pin_again.text()):
            return ""
        if len(self.pin.text()) < SHORTEST_PIN:
            return self.tr("The PIN needs at least {} characters.").format(SHORTEST_PIN)
        return "" if self.pin.text() == self.pin_again.text() else self.tr("Type the same PIN twice.")

    def enter(self) -> None:
        site = self.draft.site
        self.name_field.setText(site.name)
        if self.zone.findText(site.time.zone) < 0:
            self.zone.clear()
            self.zone.addItems(sorted({*zone_names(), site.time.zone}))
        self.zone.setCurrentText(site.time.zone)
        self.period.show_number(site.time.period_s or self.draft.sample.period_s)
        self.keep_days.show_number(site.history.keep_days)
        for name, (_, field) in self._indices.items():
            field.show_number(getattr(site.indices, name))
        self.learn.setEnabled(bool(self.draft.paths))
        self._folder.setText(str(self.path))

    def _panels(self) -> QGridLayout:
        place = row(self._folder)
        place.setStretch(0, 1)
        if self._path is None:
            place.addWidget(button(self.tr("Change…"), self._ask_folder))
        folder = holder(place)
        folder.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        panels = [
            _panel(
                self.tr("Site"),
                self.tr("Times are shown in this zone, and read in it where an export gives no offset."),
                form(
                    (self.tr("Na&me"), self.name_field), (self.tr("Folder"), folder), (self.tr("Time &zone"), self.zone)
                ),
            ),
            _panel(
                self.tr("History"),
                self.tr("Samples older than that are deleted. Events, labels and models are always kept."),
                form((self.tr("One &row every"), self.period), (self.tr("&Keep samples"), self.keep_days)),
            ),
            _panel(
                self.tr("Engineer's PIN"),
                self.tr("It guards against slips. It does not lock the site's files."),
                column(self.guard, form((self.tr("&PIN"), self.pin), (self.tr("PIN a&gain"), self.pin_again))),
            ),
            _panel(
                self.tr("The grid's tracking standards"),
                self.tr("For the indices in reports. Percentages are of the rating."),
                form(*self._indices.values()),
            ),
        ]
        grid = QGridLayout()
        grid.setSpacing(12)
        for number, panel in enumerate(panels):
            grid.addWidget(panel, *divmod(number, 2))
            grid.setColumnStretch(number % 2, 1)
        return grid

    def _ask_folder(self) -> None:
        if folder := ask_folder(
            self, self.draft.workspace.preferences, "sites", self.tr("Choose where to keep the site")
        ):
            self._parent_folder = folder
            self._folder.setText(str(self.path))

    def _write(self) -> None:
        site = self.draft.site
        period_s, keep_days = self.period.count or None, self.keep_days.count or None
        if site.time.period_s is None and period_s == self.draft.sample.period_s:
            period_s = None
        changes = {
            "name": self.name_field.text().strip() or site.name,
            "time": site.time.model_copy(update={"zone": self.zone.currentText(), "period_s": period_s}),
            "history": HistorySettings(keep_days=keep_days),
            "indices": IndexSettings.model_validate({name: field.number for name, (_, field) in self._indices.items()}),
        }
        self.draft.change(site.model_copy(update=changes))
        self._folder.setText(str(self.path))


def _panel(title: str, note: str, fields: QLayout) -> Panel:
    return Panel(column(Text(title, "heading"), fields, STRETCH, Text(note, "muted", wrap=True)))
