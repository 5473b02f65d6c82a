"""Sessions and gates. The runner knows neither store nor forge: it is handed a lease."""
