{% do silic.silic_gate() %}

select * from {{ ref('int_silic__zone_demographics') }}
