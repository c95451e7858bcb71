"""The choices made in reading an export, each shown as found and open to correction."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from loadlens.base.text import CODE_PAGES
from loadlens.historian.preview import Preview
from loadlens.historian.reading.date_order import ANSWER_FOR
from loadlens.historian.reading.layout import Layout
from loadlens.historian.reading.questions import Answer
from loadlens.historian.reading.stamps import Order
from loadlens.plant.site import Site
from loadlens.plant.zone_names import zone_names
from loadlens_desktop.widgets.basics import Text
from loadlens_desktop.wording import tr

_CHOICES_ACROSS = 3
_MOST_HEADINGS = 60
_MOST_CHARACTERS = 40

Options = Mapping[str, Answer]
"""By caption."""


class Choice(QComboBox):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._answers: list[Answer] = []
        self.activated.connect(lambda place: self.answered.emit(self._answers[place]))

    def offer(self, options: Options, settings: Mapping[str, object]) -> None:
        """Show the option that the settings agree with."""
        self._answers = list(options.values())
        self.clear()
        self.addItems(list(options))
        agreeing = (place for place, answer in enumerate(self._answers) if answer.items() <= settings.items())
        self.setCurrentIndex(next(agreeing, 0))


class ImportChoices(QWidget):
    answered = Signal(object)
    """An `Answer`."""

    def __init__(self) -> None:
        super().__init__()
        self.zone, self.date_order, self.time_column = Choice(), Choice(), Choice()
        self.tag_column, self.value_column, self.names_line = Choice(), Choice(), Choice()
        self.delimiter, self.decimal, self.encoding, self.quality_column = Choice(), Choice(), Choice(), Choice()
        self.good_quality = QLineEdit(placeholderText=self.tr("Automatic"))
        self.missing_values = QLineEdit(placeholderText=self.tr("None"))
        fields: dict[str, Choice | QLineEdit] = {
            self.tr("Time zone"): self.zone,
            self.tr("Date order"): self.date_order,
            self.tr("Times in"): self.time_column,
            self.tr("Tags in"): self.tag_column,
            self.tr("Values in"): self.value_column,
            self.tr("Tag names on"): self.names_line,
            self.tr("Quality in"): self.quality_column,
            self.tr("Good quality codes"): self.good_quality,
            self.tr("Marks for missing"): self.missing_values,
            self.tr("Delimiter"): self.delimiter,
            self.tr("Decimal mark"): self.decimal,
            self.tr("Encoding"): self.encoding,
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (caption, field) in enumerate(fields.items()):
            line, across = divmod(place, _CHOICES_ACROSS)
            label = Text(caption, "muted")
            label.setContentsMargins(12 if across else 0, 0, 0, 0)
            field.setAccessibleName(caption)
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label, line, 2 * across)
            grid.addWidget(field, line, 2 * across + 1)
            grid.setColumnStretch(2 * across + 1, 1)
            if isinstance(field, Choice):
                field.answered.connect(self.answered)
        self.good_quality.editingFinished.connect(partial(self._list_typed, self.good_quality, "good_quality", None))
        self.missing_values.editingFinished.connect(
            partial(self._list_typed, self.missing_values, "missing_values", ())
        )

    def show_choices(self, site: Site, preview: Preview) -> None:
        settings = site.time.model_dump() | site.export.model_dump()
        zones = sorted({*zone_names(), site.time.zone})
        self.zone.offer({_zone_caption(zone): {"zone": zone} for zone in zones}, settings)
        times, tags, values, quality = _found_columns(preview.layout)
        chosen_tags = site.export.tag_columns or ()
        other_tags = {", ".join(each) or tr("The header"): {"tag_columns": each} for each in ((), chosen_tags)}
        offers = {
            self.date_order: _date_orders(preview),
            self.delimiter: _delimiters(preview),
            self.decimal: _decimal_marks(preview),
            self.encoding: _encodings(preview, site),
            self.names_line: _header_lines(preview),
            self.time_column: _columns("time_column", preview, times),
            self.tag_column: _columns("tag_columns", preview, tags, other_tags),
            self.value_column: _columns("value_column", preview, values),
            self.quality_column: _columns(
                "quality_column", preview, quality, {tr("No column"): {"quality_column": ""}}
            ),
        }
        for choice, options in offers.items():
            choice.offer(options, settings)
        is_long = preview.layout is not None and preview.layout.shape == "long"
        self.value_column.setEnabled(is_long or preview.layout is None)
        self.names_line.setEnabled(not is_long and self.names_line.count() > 2)
        self.good_quality.setText(_listed(site.export.good_quality or ()))
        self.missing_values.setText(_listed(site.export.missing_values))

    def _list_typed(self, field: QLineEdit, setting: str, when_empty: object) -> None:
        if field.isModified():
            field.setModified(False)
            items = [_number_or_word(item.strip()) for item in re.split(r"[,;]", field.text()) if item.strip()]
            self.answered.emit({setting: items or when_empty})


def _automatic(found: str | None) -> str:
    return tr("Automatic: {}").format(found) if found else tr("Automatic")


def _zone_caption(zone: str) -> str:
    """The database's fixed zones count the other way, which nobody expects."""
    fixed = re.fullmatch(r"Etc/GMT([-+][1-9]\d?)", zone)
    return tr("UTC{:+} all year").format(-int(fixed[1])) if fixed else zone


def _date_orders(preview: Preview) -> Options:
    names = {Order.DAY_FIRST: tr("Day first"), Order.MONTH_FIRST: tr("Month first"), Order.YEAR_FIRST: tr("Year first")}
    found = None if preview.date_order is None else names[preview.date_order].lower()
    return {_automatic(found): {"day_first": None, "year_first": False}} | {
        names[each]: ANSWER_FOR[each] for each in Order
    }


def _one_of(setting: str, names: Mapping[str, str], found: str | None) -> Options:
    automatic = _automatic(names.get(found or "", found or "").lower())
    return {automatic: {setting: None}} | {name: {setting: value} for value, name in names.items()}


def _delimiters(preview: Preview) -> Options:
    names = {",": tr("Comma"), ";": tr("Semicolon"), "\t": tr("Tab"), "|": tr("Bar"), " ": tr("Spaces")}
    return _one_of("delimiter", names, preview.delimiter)


def _decimal_marks(preview: Preview) -> Options:
    return _one_of("decimal", {".": tr("Point"), ",": tr("Comma")}, preview.layout.decimal if preview.layout else None)


def _encodings(preview: Preview, site: Site) -> Options:
    scripts = tr("Western"), tr("Chinese"), tr("Cyrillic"), tr("Central European"), tr("Japanese"), tr("Korean")
    names = dict(zip(CODE_PAGES, scripts, strict=True)) | {"big5": tr("Traditional Chinese")}
    if site.export.encoding:
        names.setdefault(site.export.encoding, site.export.encoding)
    return _one_of("encoding", names, preview.encoding)


def _header_lines(preview: Preview) -> Options:
    header = preview.lines[: preview.layout.first_row] if preview.layout else []
    lines = [(number, line) for number, line in enumerate(header, 1) if re.search(r"\w", line)][-_MOST_HEADINGS:]
    options = {
        tr("Line {}: {}").format(number, line[:_MOST_CHARACTERS]): {"names_line": number} for number, line in lines
    }
    return {_automatic(None): {"names_line": None}, **options}


def _columns(setting: str, preview: Preview, found: str, others: Options | None = None) -> Options:
    headings = filter(None, preview.headings[:_MOST_HEADINGS])
    options = {each: {setting: (each,) if setting == "tag_columns" else each} for each in headings}
    return {_automatic(found): {setting: None}, **(others or {}), **options}


def _found_columns(layout: Layout | None) -> tuple[str, str, str, str]:
    """Where the times, tags, values and quality were found."""
    if layout is None:
        return "", "", "", ""

    def named(columns: Iterable[int]) -> str:
        return ", ".join(layout.headings[at] or tr("column {}").format(at + 1) for at in columns)

    group = layout.groups[0]
    return (
        tr("a column for each tag") if layout.shape == "pairs" else named(group.clock.columns),
        named(layout.tag_columns.names) if layout.tag_columns else tr("the header"),
        named(channel.column for channel in group.channels) if layout.tag_columns else "",
        named(quality.column for quality in group.channels[0].qualities) or tr("none"),
    )


def _listed(items: Sequence[float | str]) -> str:
    return ", ".join(item if isinstance(item, str) else f"{item:.15g}" for item in items)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
