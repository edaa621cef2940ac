"""Each kind of file, as an xarray Dataset. Nothing here knows of a spec."""
