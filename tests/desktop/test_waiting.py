import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from loadlens_desktop.notices import Notice
from loadlens_desktop.waiting import wait_until
from tests.desktop.driving import notices, visible_text


class Relay(QObject):
    """Acts after so many rounds of posted events, as a worker's result may arrive in any round."""

    def __init__(self, rounds, act):
        super().__init__()
        self.rounds, self.act = rounds, act

    def start(self):
        QApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, _event):
        self.rounds -= 1
        if self.rounds:
            self.start()
        else:
            self.act()


@pytest.mark.parametrize("rounds", [1, 2, 3, 4])
def test_what_was_waited_for_is_on_screen_whenever_it_arrived(window, monkeypatch, rounds):
    monkeypatch.setattr("loadlens_desktop.waiting._LOOK_EVERY_MS", 0)
    relay = Relay(rounds, lambda: window.banners.show_notice(Notice("The share is gone")))
    relay.start()
    wait_until(lambda: notices(window), 10)
    assert "The share is gone" in visible_text(window)


def test_waiting_gives_up(qapp):
    with pytest.raises(TimeoutError):
        wait_until(lambda: False, 0.02)
