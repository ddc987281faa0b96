"""What comes out of a lab session: views, rows, earnings and the monitor's lists."""
