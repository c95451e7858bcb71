import pytest

from loadlens.store.site_folder import SiteFolder
from tests.engine.small_unit import SITE


@pytest.fixture
def folder(tmp_path):
    with SiteFolder.create(tmp_path / "site", SITE) as folder:
        yield folder
