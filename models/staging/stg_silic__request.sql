select {{ silic.silic_text(tojson(silic.silic_request())) }} as request
