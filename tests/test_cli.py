def test_verify_says_where_values_go(run):
    assert "name=value pairs go before it" in run("verify DP tie_within 1/2 alpha=1", 2).stderr
