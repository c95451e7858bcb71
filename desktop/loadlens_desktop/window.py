"""The main window: a header, notices, the pages, and progress at the foot."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from loadlens.plant.site_file import is_site_folder
from loadlens_desktop.dialogs.files import dropped_paths
from loadlens_desktop.live.advisories import Advisories
from loadlens_desktop.live.advisory_list import AdvisoryButton, AdvisoryList
from loadlens_desktop.live.demo import DemoPlayer
from loadlens_desktop.live.demo_controls import DemoControls
from loadlens_desktop.live.header import Header, SiteNote
from loadlens_desktop.live.watching import Watching
from loadlens_desktop.menus.advisories import AdvisoryCommands
from loadlens_desktop.menus.bar import MenuBar
from loadlens_desktop.menus.exports import ExportCommands
from loadlens_desktop.menus.help import HelpCommands
from loadlens_desktop.menus.review import add_review_commands
from loadlens_desktop.menus.setup import add_setup_commands
from loadlens_desktop.menus.sites import SiteCommands
from loadlens_desktop.menus.view import ViewCommands
from loadlens_desktop.pages.base import Page
from loadlens_desktop.pages.book import PageBook
from loadlens_desktop.preferences import Preferences
from loadlens_desktop.theme import GREY, THEMES, apply_theme
from loadlens_desktop.warming import Warming
from loadlens_desktop.widgets.banner import Banners
from loadlens_desktop.widgets.basics import STRETCH, column, holder, row
from loadlens_desktop.widgets.progress import ProgressStrip
from loadlens_desktop.workers import Worker
from loadlens_desktop.workspace import Workspace
from loadlens_resources import resource_path

_FIRST_SIZE = QSize(1366, 728)


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        apply_theme(THEMES.get(preferences.text("theme"), GREY), self)
        self.setWindowIcon(QIcon(str(resource_path("icon.svg"))))
        self.setAcceptDrops(True)
        self.workspace = workspace = Workspace(preferences, self)
        self.watching = Watching(workspace)
        self.demo = DemoPlayer(workspace, self.watching)
        self.advisories = Advisories(workspace)

        self.advisory_button = AdvisoryButton(self.advisories)
        self.header = Header(workspace, self.advisory_button)
        self.advisory_list = AdvisoryList(self.advisories, workspace)
        self.banners = Banners()
        self.pages = PageBook(workspace)
        self.warming = Warming(workspace.threads, self)
        self._lay_out()
        self._add_menus()

        workspace.noticed.connect(self.banners.show_notice)
        workspace.notice_withdrawn.connect(self.banners.withdraw)
        workspace.site_closing.connect(self.banners.clear)
        workspace.site_changed.connect(self._show_title)
        workspace.job_started.connect(self._show_job)
        self.advisory_button.clicked.connect(workspace.commands["advisories"].trigger)
        self._show_title()
        if not self.restoreGeometry(preferences.state("geometry")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))

    def _lay_out(self) -> None:
        tabs = row(self.pages.tabs, STRETCH, SiteNote(self.workspace), DemoControls(self.demo), spacing=16)
        tabs.setContentsMargins(8, 0, 12, 0)
        self._layout = column(self.header, self.advisory_list, self.banners, tabs, self.pages, spacing=0)
        self._layout.setStretchFactor(self.pages, 1)
        self.setCentralWidget(holder(self._layout))

    def _add_menus(self) -> None:
        menus = MenuBar(self, self.workspace)
        add_setup_commands(menus, self.watching)
        self.sites = SiteCommands(menus, self.demo)
        self.exports = ExportCommands(menus, self.watching)
        add_review_commands(menus)
        ViewCommands(menus, self.pages)
        AdvisoryCommands(menus, self.advisories, self.advisory_list)
        HelpCommands(menus, self.pages, self.demo)

    @property
    def settled(self) -> bool:
        """No work is running, and the page on screen is current."""
        return self.workspace.threads.idle and isinstance(page := self.pages.currentWidget(), Page) and page.settled

    def report_uncaught(self, _kind: type[BaseException], error: BaseException, _trace: object) -> None:
        """As `sys.excepthook`, this gives a fault in any slot the same banner as one in a worker."""
        self.workspace.threads.post(partial(self.workspace.report, error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        """A site folder opens. Anything else is taken for exports."""
        paths = dropped_paths(event.mimeData())
        if len(paths) == 1 and is_site_folder(paths[0]):
            self.workspace.open_site(paths[0])
        elif paths:
            self.exports.open_exports(paths)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.workspace.preferences.set("geometry", self.saveGeometry())
        # Work stops at its next step, which the user need not sit and watch.
        self.hide()
        self.workspace.close()

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.workspace.site.name} – LoadLens" if self.workspace.is_open else "LoadLens")

    def _show_job(self, title: str, worker: Worker) -> None:
        self._layout.addWidget(ProgressStrip(title, worker))
