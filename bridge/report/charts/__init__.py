"""The figures. Only `sheet` imports matplotlib; the rest draw on the sheet that they are given."""
