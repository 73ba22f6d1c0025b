"""Reading whole ledgers from GitHub, for people who question them."""
