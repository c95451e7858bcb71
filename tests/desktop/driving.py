"""Using the window as a person would."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel

from loadlens_desktop.destination import Destination
from loadlens_desktop.waiting import wait_until

PATIENCE_S = 90


def wait_for(condition):
    wait_until(condition, PATIENCE_S)


def settle(window):
    """Wait until no work is running and the page on screen is current."""
    wait_for(lambda: window.settled)


def show_page(window, name):
    page = window.pages.show_page(name)
    settle(window)
    return page


def command(window, name):
    action = window.workspace.commands[name]
    assert action.isEnabled(), f"{name} is disabled"
    action.trigger()


def visible_text(widget):
    """The text of every label and button that can be seen, a line each."""
    shown = [child for kind in (QLabel, QAbstractButton) for child in widget.findChildren(kind) if child.isVisible()]
    return "\n".join(child.text() for child in shown if child.text())


def click(widget, caption):
    """Click the first visible button whose caption starts so."""
    buttons = [each for each in widget.findChildren(QAbstractButton) if each.isVisible()]
    found = [each for each in buttons if each.text().replace("&", "").startswith(caption)]
    assert found, f"no '{caption}' among {[each.text() for each in buttons]}"
    assert found[0].isEnabled(), f"'{caption}' is disabled"
    # A check box or radio button answers only on its mark and its text.
    QTest.mouseClick(found[0], Qt.MouseButton.LeftButton, pos=QPoint(8, found[0].height() // 2))


def notices(window):
    return "\n".join(notice.text for notice in window.banners.notices)


def choose_files(monkeypatch, *paths):
    """Have the next file dialogs, of whatever kind, answer with these paths in turn."""
    answers = list(map(str, paths))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([answers.pop(0)], ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (answers.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (answers.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: answers.pop(0))


def answer_dialog(window, *captions):
    """Wait for a dialog, then click these of its buttons."""
    wait_for(lambda: any(dialog.isVisible() for dialog in window.findChildren(QDialog)))
    [dialog] = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    for caption in captions:
        click(dialog, caption)


def pick(menu, caption):
    """Choose the first item that starts so, from a menu that may fill itself as it opens."""
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(caption)).trigger()


def choose(box, caption):
    """Choose the first of a combo box's items that starts so."""
    place = box.findText(caption, Qt.MatchFlag.MatchStartsWith)
    assert place >= 0
    box.setCurrentIndex(place)
    box.activated.emit(place)


def place_of(stack, time_ms):
    """Where a time lies on a stack of trends."""
    plot = stack.plots[0]
    return QPoint(min(range(stack.width()), key=lambda x: abs(plot.time_at(x) - time_ms)), plot.height() // 2)


def click_at(stack, time_ms):
    QTest.mouseClick(stack, Qt.MouseButton.LeftButton, pos=place_of(stack, time_ms))


def drag(stack, from_ms, to_ms, modifier=Qt.KeyboardModifier.NoModifier):
    left = Qt.MouseButton.LeftButton
    start, end = place_of(stack, from_ms), place_of(stack, to_ms)
    QTest.mousePress(stack, left, modifier, start)
    move = QMouseEvent(QEvent.Type.MouseMove, end, stack.mapToGlobal(end), Qt.MouseButton.NoButton, left, modifier)
    QApplication.sendEvent(stack, move)
    QTest.mouseRelease(stack, left, modifier, end)


def import_here(window, *paths):
    """Add exports to the open site, as File > Open exports does once it has been told which site."""
    window.exports.import_into(paths, Destination(window.workspace.folder.path, window.workspace.site))
