{{ silic.silic_enriched('silic_trip_rows') }}
