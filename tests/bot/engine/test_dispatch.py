from bot.engine import dispatch


def test_renaming_a_key_does_not_change_the_metric_label():
    keys = map(object.__new__, {**dispatch._OWN, **dispatch._IN_REPOSITORY})
    assert " ".join(sorted(map(dispatch._kind_of, keys))) == (
        "base board channel decisions discover errand head item locate report review runs sender "
        "sweep tell"
    )
