import pytest

from ensemble.predictions import blocks


@pytest.mark.parametrize("bytes_at_once", [1, 1 << 20])
def test_a_system_s_cells_are_those_of_its_blocks(run, monkeypatch, bytes_at_once):
    monkeypatch.setattr(blocks, "_BYTES_AT_ONCE", bytes_at_once)
    for system in run.systems.all():
        expected = [
            (instance, sense, probability)
            for _, block in blocks.read(system.blocks.all())
            for instance, row in zip(block.instances, block.distribution, strict=True)
            for sense, probability in zip(block.senses, row, strict=True)
            if probability
        ]
        found = [cell for _, part in blocks.cells([system.pk]) for cell in zip(*part, strict=True)]
        assert expected
        assert sorted(found) == sorted(expected)
