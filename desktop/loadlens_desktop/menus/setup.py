"""Commands for setting up a site and its models. Each imports its dialog when used, to keep start-up quick."""

from functools import partial

from PySide6.QtGui import QKeySequence

from loadlens_desktop.live.watching import Watching
from loadlens_desktop.menus.bar import MenuBar
from loadlens_desktop.wording import tr


def add_setup_commands(menus: MenuBar, watching: Watching) -> None:
    add = partial(menus.add, needs="writable site")
    menus.add("file.site", "new_site", tr("&New site…"), partial(_new_site, menus), QKeySequence.StandardKey.New)
    add("site.settings", "site_settings", tr("&Settings…"), partial(_settings, menus), "Ctrl+,")
    add("site.settings", "tag_roles", tr("Tag &roles…"), partial(_settings, menus, at_roles=True))
    menus.add("site.data", "changes", tr("&Who changed what…"), partial(_changes, menus), needs="site")
    add("site.data", "forget_samples", tr("&Forget samples…"), partial(_forget_samples, menus, watching))
    add("model", "retrain", tr("&Retrain…"), partial(_retrain, menus), "Ctrl+T")
    menus.add("model.files", "import_model", tr("&Import a model…"), partial(_import_model, menus))
    versions = partial(menus.workspace.show_page, "models")
    menus.add("model.files", "model_versions", tr("Model &versions"), versions, needs="site")


def _new_site(menus: MenuBar) -> None:
    from loadlens_desktop.wizard.new_site import NewSiteWizard

    NewSiteWizard(menus.workspace, menus.window).open()


def _settings(menus: MenuBar, *, at_roles: bool = False) -> None:
    from loadlens_desktop.dialogs.pin import behind_pin
    from loadlens_desktop.wizard.settings import SettingsDialog

    workspace, window = menus.workspace, menus.window
    behind_pin(workspace, window, lambda: SettingsDialog(workspace, window, at_roles=at_roles).open())


def _changes(menus: MenuBar) -> None:
    from loadlens_desktop.dialogs.changes import ChangesDialog

    ChangesDialog(menus.workspace, menus.window).open()


def _forget_samples(menus: MenuBar, watching: Watching) -> None:
    from loadlens_desktop.dialogs.pin import behind_pin
    from loadlens_desktop.pages.data.forgetting import ask_to_forget
    from loadlens_desktop.pages.data.page import DataPage

    workspace, window, page = menus.workspace, menus.window, menus.window.findChild(DataPage)
    if workspace.live.has_own_clock:
        workspace.notify(tr("The demo keeps its own samples. Help > Restart the demo clears them."))
        return
    tag = page.table.chosen if page and page.isVisible() else ""
    chosen_tag = str(tag) if tag in workspace.names.tags else ""
    behind_pin(workspace, window, partial(ask_to_forget, workspace, watching, window, chosen_tag))


def _retrain(menus: MenuBar) -> None:
    from loadlens_desktop.models.retrain_dialog import ask_to_retrain

    ask_to_retrain(menus.workspace, menus.window)


def _import_model(menus: MenuBar) -> None:
    from loadlens_desktop.models.actions import import_model

    import_model(menus.workspace, menus.window)
