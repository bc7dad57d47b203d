"""A small market with something under each of the board's headings."""

from tests.monitor.notices import event, halt, notice, resumption, suspension


def market():
    """Around Tuesday, 10 March 2020."""
    return [
        notice(
            "03-01", suspension("03-02", code="600001", short_name="岚湖精机"), id="halt", url="https://a.invalid/1"
        ),
        notice("01-05", suspension("01-06", code="600002")),
        notice("03-01", suspension("03-02", code="600003")),
        notice("03-09 18:00", resumption("03-11", code="600003")),
        notice("03-01", suspension("03-02", code="600004")),
        notice("03-09 18:00", resumption("03-10", code="600004")),
        notice("03-09 18:00", suspension("03-12", code="600005", duration="P1D")),
        notice("03-12 18:00", suspension("03-13", code="600006")),
        notice("03-01", event("delisting_period", "03-04", code="600007", last_trading_date="2020-03-24")),
        notice("03-02", event("early_redemption", "03-20", code="113001", last_trading_date="2020-03-17")),
        notice("03-09", event("risk_warning", "03-11", code="600008")),
        notice("01-02", event("delisting", "01-09", code="600009", short_name="沅舟退")),
        notice("03-02", event("delisting", "03-09", code="600010")),
        notice("01-02", event("listing_suspension", "01-09", code="600011")),
        notice("03-05", suspension("03-06", code=None, short_name="浦原生物")),
        notice("03-09 18:00", resumption("03-11", code="600012")),
        notice("03-10 10:00", halt("03-10 10:00", code="600013")),
    ]
