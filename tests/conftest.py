import pytest

from benchmarks.public_data import DATA


@pytest.fixture(scope="session")
def public_data():
    if not (DATA / "senseval2-english").is_dir():
        pytest.skip(f"the public SENSEVAL data is not in {DATA}; set WSDWEB_BENCHMARK_DATA")
    return DATA
