-- Few periods are on the way out of the market, and the board must find them without reading the rest.
CREATE INDEX ix_status_periods_exits ON status_periods (status, start_date, security_code)
WHERE status IN ('listing_suspended', 'delisting_announced', 'delisting_period', 'trading_ended', 'listing_terminated',
                 'delisted', 'matured');
