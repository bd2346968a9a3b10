{% do silic.silic_gate() %}

select * from {{ ref('int_silic__travel_by_group') }}
