"""The Help menu."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from loadlens import __version__
from loadlens_desktop.dialogs.files import ask_save_path
from loadlens_desktop.dialogs.questions import confirm
from loadlens_desktop.live.demo import DemoPlayer
from loadlens_desktop.live.demo_site import DemoHistorian
from loadlens_desktop.log import save_log
from loadlens_desktop.menus.bar import MenuBar
from loadlens_desktop.pages.book import PageBook

_HELP_FOR_PAGES = {"events": "reviewing", "data": "setting-up", "models": "setting-up"}


class HelpCommands(QObject):
    def __init__(self, menus: MenuBar, pages: PageBook, demo: DemoPlayer) -> None:
        super().__init__(menus)
        self._window, self._workspace, self._pages, self._demo = menus.window, menus.workspace, pages, demo
        menus.add("help", "help", self.tr("&Manual"), self._show_manual, "F1")
        menus.add("help.demo", "restart_demo", self.tr("&Restart the demo…"), self._ask_to_restart)
        menus.add("help.demo", "save_demo_export", self.tr("Save &demo export…"), self._save_demo_export)
        menus.add("help.about", "save_log", self.tr("Save &log…"), self._save_log)
        menus.add("help.about", "about", self.tr("&About LoadLens"), self._show_about)

    def _show_manual(self) -> None:
        from loadlens_desktop.dialogs.manual import Manual

        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show_page(_HELP_FOR_PAGES.get(self._pages.current_name, "operating"))
        manual.show()
        manual.activateWindow()

    def _ask_to_restart(self) -> None:
        question, loss = self.tr("Restart the demo?"), self.tr("Labels and models made on the demo will be deleted.")
        confirm(self._window, question, loss, self.tr("Restart"), self._restart)

    def _restart(self) -> None:
        self._demo.open(afresh=True)
        self._workspace.show_page("overview")

    def _save_demo_export(self) -> None:
        title, preferences = self.tr("Save demo export"), self._workspace.preferences
        if path := ask_save_path(
            self._window, preferences, "exports", title, self.tr("CSV files (*.csv)"), "demo-export.csv"
        ):
            saved = self.tr("Saved a simulated day as {}. File > Open exports analyses it with the demo unit's model.")
            work = partial(DemoHistorian(preferences.home).save_sample, path)
            self._workspace.run(title, work, lambda _: self._workspace.notify(saved.format(path)))

    def _save_log(self) -> None:
        title, preferences = self.tr("Save log"), self._workspace.preferences
        if path := ask_save_path(
            self._window, preferences, "saved", title, self.tr("Text files (*.txt)"), "loadlens-log.txt"
        ):
            saved = self.tr("Saved {}").format(path)
            self._workspace.run(
                title, lambda _: save_log(preferences.log_path, path), lambda _: self._workspace.notify(saved)
            )

    def _show_about(self) -> None:
        text = self.tr(
            "LoadLens {}\n\nTells why a coal-fired unit misses its load command, and watches each mill.\n\n"
            "It only advises. It reads files, writes nothing to the control system and uses no network.\n\n"
            "Its own files are in {}."
        )
        box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle(self.tr("About LoadLens"))
        box.setText(text.format(__version__, self._workspace.preferences.home))
        box.setIconPixmap(self._window.windowIcon().pixmap(64))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
