"""Notices across the top of the window. They never take the focus, as a pop-up would."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from loadlens_desktop.notices import Notice
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import Text, button, column, row
from loadlens_desktop.wording import plain_tip

_MOST_BANNERS = 3
_MOST_CHARACTERS = 420
_NEWS_MS = 20_000


class Banner(QFrame):
    dismissed = Signal(str)

    def __init__(self, key: str, notice: Notice) -> None:
        super().__init__()
        self.notice = notice
        self._key = key
        self.text = Text(notice.text, wrap=True)
        if len(notice.text) > _MOST_CHARACTERS:
            self.text.setText(notice.text[:_MOST_CHARACTERS] + "…")
            self.text.setToolTip(plain_tip(notice.text))
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.text)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 4, 8, 4)
        if notice.state != "normal":
            word = Text(self.tr("ERROR") if notice.state == "major" else self.tr("WARNING"), "badge")
            set_state(word, notice.state)
            layout.insertWidget(0, word)
        elif not notice.lasts:
            QTimer.singleShot(_NEWS_MS, self, self._dismiss)
        if notice.offer:
            layout.addWidget(button(*notice.offer))
        layout.addWidget(button(self.tr("Dismiss"), self._dismiss, kind="flat"))
        self.setLayout(layout)
        set_state(self, notice.state)

    def _dismiss(self) -> None:
        self.dismissed.emit(self._key)


class Banners(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._banners: dict[str, Banner] = {}
        self._layout = column(spacing=0)
        self.setLayout(self._layout)

    @property
    def notices(self) -> list[Notice]:
        return [banner.notice for banner in self._banners.values()]

    def show_notice(self, notice: Notice) -> None:
        key = notice.topic or notice.text
        self.withdraw(key)
        if len(self._banners) == _MOST_BANNERS:
            self.withdraw(min(self._banners, key=lambda old: self._banners[old].notice.state != "normal"))
        self._banners[key] = banner = Banner(key, notice)
        banner.dismissed.connect(self.withdraw)
        self._layout.addWidget(banner)

    def withdraw(self, topic: str) -> None:
        if banner := self._banners.pop(topic, None):
            banner.hide()
            banner.deleteLater()

    def clear(self) -> None:
        for key in list(self._banners):
            self.withdraw(key)
