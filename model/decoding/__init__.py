"""From the network's scores to events: mentions, records, fusion, typed values."""
