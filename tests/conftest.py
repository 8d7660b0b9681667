import importlib.metadata
import os
import shutil
import tempfile

# Before JAX is imported: a cache of the tests' own, and quick compilation over quick code.
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ  # Workers share their parent's cache.
CACHE = os.environ["CSPC_CACHE"] if IS_WORKER else tempfile.mkdtemp(prefix="cspc-tests-")
os.environ.update(
    CSPC_CACHE=CACHE,
    JAX_PLATFORMS="cpu",
    JAX_COMPILATION_CACHE_DIR=f"{CACHE}/compiled",
    JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
    XLA_FLAGS="--xla_backend_optimization_level=0",
)
if importlib.metadata.version("jaxlib").startswith("0.10."):  # 0.12 no longer has this flag.
    os.environ["XLA_FLAGS"] += " --xla_cpu_use_fusion_emitters=false"

import hypothesis  # noqa: E402
import pytest  # noqa: E402
from support import quick_config, train, write_bert  # noqa: E402

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_unconfigure():
    if not IS_WORKER:
        shutil.rmtree(CACHE, ignore_errors=True)


@pytest.fixture(scope="session")
def hub_bert(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("hub_bert"))


@pytest.fixture(scope="session")
def bert(hub_bert, tmp_path_factory):
    """The same as an exported encoder, which a new process opens without transformers."""
    from cspc_jax.encoders.spec import EncoderSpec

    folder = tmp_path_factory.mktemp("bert")
    EncoderSpec(str(hub_bert), max_tokens=48).open().save(folder / "encoder")
    return folder


@pytest.fixture(scope="session")
def encoder(bert):
    """Flags for `cspc landscape`."""
    return ["--encoder", str(bert), "--max-tokens", "48"]


@pytest.fixture(scope="session")
def tuned_run(bert, tmp_path_factory):
    """CSPC-LA with a fine-tuned encoder, on the sample."""
    return train(quick_config(bert), tmp_path_factory.mktemp("tuned"))


@pytest.fixture(scope="session")
def plus_run(bert, tmp_path_factory):
    config = quick_config(bert, "cspc_plus:frozen")
    return train(config, tmp_path_factory.mktemp("plus"))


@pytest.fixture(scope="session")
def quick_run(bert, tmp_path_factory):
    config = quick_config(bert, "cspc_plus:quick", {"data.max_claims": 1})
    return train(config, tmp_path_factory.mktemp("quick"))


@pytest.fixture(scope="session")
def ready():
    from cspc_jax import Classifier

    return Classifier.load()


@pytest.fixture(scope="session")
def classifier(plus_run):
    from cspc_jax import Classifier

    return Classifier.load(plus_run / "model")


@pytest.fixture
def cspc(capsys):
    """Run the command in this process; return its exit code, output and messages."""
    from cspc_jax.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def landscape(cspc, encoder, tmp_path, monkeypatch):
    """Run a command that must succeed on the project `p`, in a new folder; return all it says."""
    monkeypatch.chdir(tmp_path)

    def run(verb, *arguments, code=0):
        project = ["--out", "p", *encoder] if verb in ("start", "train") else ["--model", "p"]
        result, out, err = cspc("landscape", verb, *arguments, *project)
        assert result == code, err
        return out + err

    return run


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and return the patents in it."""
    from cspc_jax import read_patents

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_patents(tmp_path / name, **options))

    return read


@pytest.fixture
def page():
    """A browser's page, as wide as a phone. A fault in a script fails the test."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("pageerror", lambda fault: faults.append(fault))
        yield page
        browser.close()
    assert not faults
