"""What is known of the market without reading any text: codes and trading days."""
