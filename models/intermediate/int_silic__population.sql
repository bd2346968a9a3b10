{%- set attributes = silic.silic_attributes() -%}
{%- set sample = silic.silic_setting('llm_sample') -%}
{#- Decimals add up the same in any order. -#}
{%- set exact_sum = 'cast(sum(cast({} as decimal(28, 6))) as double)' -%}

with given as (
    select
        people.person_id,
        people.is_panel,
        people.weight,
        if(people.is_panel, 's', 'h') || people.household_id as household_key,
        homes.home_zone,
        homes.report_zone,
        homes.adult_population,
        statuses.n_days,
        {%- set positions = [] %}
        {%- for attribute, classes in attributes.items() %}
        {%- set position %}
        case labels.{{ silic.silic_name(attribute) }}
            {%- for class in classes %} when {{ silic.silic_text(class.name) }} then {{ loop.index0 }}{% endfor %}
            else -1
        end
        {%- endset %}
        {%- do positions.append(position) %}
        {%- endfor %}
        {{ silic.silic_list(positions or ['-1']) }} as labels,
        greatest(-1, {{ positions | join(', ') or -1 }}) >= 0 as has_label
    from {{ ref('int_silic__people') }} as people
    inner join {{ ref('int_silic__statuses') }} as statuses on people.person_id = statuses.person_id
    inner join {{ ref('int_silic__homes') }} as homes on people.person_id = homes.person_id
    left join {{ ref('int_silic__labels') }} as labels on people.person_id = labels.person_id
    where statuses.status = 'ok'
),

-- An id that more than 50 people share is filler, and no household.
households as (
    select
        household_key,
        bool_or(has_label) as has_label
    from given
    where household_key is not null
    group by household_key
    having count(*) <= 50
),

-- The adults whom no given weight stands for are shared among the people with none.
zones as (
    select
        home_zone,
        greatest(min(adult_population) - coalesce({{ exact_sum.format('weight') }}, 0), 0)
        / nullif(count(*) - count(weight), 0) as weight
    from given
    where adult_population is not null and not is_panel
    group by home_zone
),

weighted as (
    select
        given.*,
        coalesce(given.weight, zones.weight) as known_weight,
        households.household_key is not null as has_household_id,
        coalesce(households.has_label, given.has_label) as in_labelled_household,
        coalesce(households.household_key, concat('p', given.person_id)) as home
    from given
    left join households on given.household_key = households.household_key
    left join zones on given.home_zone = zones.home_zone
),

usual as (
    select {{ exact_sum.format('known_weight') }} / nullif(count(known_weight), 0) as weight
    from weighted
    where not is_panel
)

select
    weighted.person_id,
    cast(row_number() over (order by weighted.home, weighted.person_id) as integer) as position,
    cast(dense_rank() over (order by weighted.home) as bigint) as household,
    weighted.has_household_id,
    weighted.is_panel,
    coalesce(weighted.known_weight, usual.weight, 1) as weight,
    weighted.home_zone,
    weighted.report_zone,
    weighted.n_days,
    weighted.labels,
    weighted.has_label,
    weighted.in_labelled_household,
    {%- if not silic.silic_setting('llm_model') %}
    false as is_asked
    {%- elif sample %}
    -- Answers about labelled people can be scored, so they come first.
    row_number() over (
        order by
            weighted.has_label desc, weighted.is_panel asc,
            md5(concat('{{ silic.silic_setting("seed") }} ', weighted.person_id))
    ) <= {{ sample }} as is_asked
    {%- else %}
    weighted.has_label or not weighted.is_panel as is_asked
    {%- endif %}
from weighted
cross join usual
