"""What the REPL remembers from one line to the next."""


def script(run, *lines):
    return run("repl", stdin="\n".join(lines))


def test_an_opened_model_finds_its_training_text_beside_a_holdout(run):
    lines = ":load students --holdout 0.1", ":save m", ":open m", ":sample --format jsonl --seed 1"
    assert script(run, *lines).objects[0]["copied"] is not None


def test_a_setting_gives_way_to_a_flag_that_rules_it_out(run):
    assert len(script(run, ":set sentences 2", ":write --lines 3 --seed 1").rows) == 3
    lines = ":set context sentence", ":train ngram verse --keep-lines --name v", ":info v --format jsonl"
    assert script(run, *lines).objects[0]["text_options"]["context"] == "document"


def test_a_mixture_leaves_its_text_out_unless_asked(run):
    lines = (
        ":train ngram students --keep-text --name part",
        ":mix -m part --cache --keep-text --name full",
        ":mix -m part --cache --name bare",
        ":info full bare --format jsonl",
    )
    assert [each["keeps_text"] for each in script(run, *lines).objects] == [True, False]


def test_taking_one_setting_back_keeps_the_others(run):
    assert script(run, ":set top 3", ":set seed 1", ":set seed default", ":set top").rows == [["top", "3"]]
