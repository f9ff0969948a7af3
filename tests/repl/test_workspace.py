"""What the REPL remembers from one line to the next."""


def script(run, *lines):
    return run("repl", stdin="\n".join(lines))


def test_an_opened_model_finds_its_training_text_beside_a_holdout(run):
    lines = ":load students --holdout 0.1", ":save m", ":open m", ":sample --format jsonl --seed 1"
    assert script(run, *lines).objects[0]["copied"] is not None


def test_taking_one_setting_back_keeps_the_others(run):
    assert script(run, ":set top 3", ":set seed 1", ":set seed default", ":set top").rows == [["top", "3"]]
