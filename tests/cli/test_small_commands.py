import json

import numpy as np
import pytest
from cli_support import photo, run, save, shown, succeed

import fewhue


def test_the_version_is_the_packages():
    assert succeed("--version") == f"fewhue {fewhue.__version__}\n"


@pytest.mark.parametrize(
    "command", ["quantize", "palette", "animate", "compare", "methods", "sample"]
)
def test_every_command_has_help(command):
    assert command in succeed("--help")
    assert succeed(f"{command} --help").startswith(f"usage: fewhue {command}")


def test_every_method_and_option_is_listed_and_accepted():
    listing = succeed("methods")
    for name, method in fewhue.methods().items():
        assert f"\n{name} " in f"\n{listing}"
        for option in method["options"]:
            flag = f"--{option.replace('_', '-')} "
            assert flag in succeed(f"methods {name}")
            assert "expected one argument" in run(f"quantize a.png {flag}").err
    assert list(json.loads(succeed("methods --json"))) == list(fewhue.methods())
    assert run("methods magic").status == 2


def test_the_sample_has_many_colours_and_a_small_accent_and_can_be_written_again():
    succeed("sample")
    succeed("sample")
    pixels = shown("sample.png").astype(int)
    assert len(np.unique(pixels @ (65536, 256, 1))) > 20_000
    green = pixels[..., 1] > pixels[..., [0, 2]].max(axis=2) + 60
    assert 0 < green.mean() < 0.001


def test_the_sample_does_not_replace_another_picture():
    save("sample.png")
    assert run("sample").status == 1
    assert np.array_equal(shown("sample.png"), photo())
