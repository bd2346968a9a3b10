{# The closing summary of a build that has reached the last mart. #}
{% macro silic_summary(results) %}
    {%- set failures = results | selectattr('node.package_name', 'eq', 'silic') | selectattr('status', 'in', ['error', 'fail']) | list -%}
    {%- for result in results if result.node.name == 'silic_build' and result.status == 'success' and not failures -%}
        {%- set prefix = result.node.relation_name.rpartition('.')[0] -%}
        {%- set build = run_query('select * from ' ~ result.node.relation_name).rows[0] -%}
        {%- set count_by = 'select {0}, count(*) from {1}.{2} group by {0} order by 2 desc, 1' -%}
        {%- set settings = fromjson(build['settings']) -%}
        {%- set lines = [''] -%}
        {%- if 'silic_synthetic_trips' in (settings.trips or '') -%}
            {%- do lines.append('This is the demo: its people are synthetic. Set silic_trips (--trips) to use your own.') -%}
        {%- endif -%}
        {%- do lines.append('People    {:,}'.format(build['n_people']) ~ silic.silic_counts(count_by.format('status', prefix, 'person_attributes'))) -%}
        {%- if build['n_recomputed'] < build['n_people'] -%}
            {%- do lines.append('          {:,} new or changed'.format(build['n_recomputed'])) -%}
        {%- endif -%}
        {%- if build['n_points'] -%}
            {%- do lines.append('Points    {:,}'.format(build['n_points'])) -%}
        {%- endif -%}
        {%- do lines.append('Trips     {:,}'.format(build['n_trips']) ~ (
            ' ({:,} purposes inferred)'.format(build['n_inferred_trips']) if build['n_inferred_trips'] else ''
        )) -%}
        {%- do lines.append('Problems  {:,}'.format(build['n_problems']) ~ silic.silic_counts(count_by.format('reason', prefix, 'input_problems'))) -%}
        {%- set unknown = silic.silic_counts(
            'select written, n_destinations from ' ~ prefix
            ~ '.stg_silic__terms where is_unknown and n_destinations > 0 order by 2 desc, 1 limit 10'
        ) -%}
        {%- if unknown -%}
            {%- do lines.append('Purposes  Unknown ones' ~ unknown ~ ' count as other. Map them with silic_purposes.') -%}
        {%- endif -%}
        {%- set facts = fromjson(run_query('select facts from ' ~ prefix ~ '.stg_silic__settings').rows[0][0]) -%}
        {%- for input, names in facts.unread_columns.items() if names and not settings.format -%}
            {%- do lines.append(
                'Unread    ' ~ input ~ ': ' ~ names | join(', ') | truncate(200) ~ '. If one is ours, name it in silic_columns.'
            ) -%}
        {%- endfor -%}
        {%- if build['n_unconverged'] -%}
            {%- do lines.append('Fits      {:,} did not converge; raise silic_max_iterations.'.format(build['n_unconverged'])) -%}
        {%- endif -%}
        {%- do lines.append('Method   ' ~ silic.silic_counts(count_by.format('method', prefix, 'person_attributes where method is not null')) | replace('(', '') | replace(')', '') ~ (', with {:,} labelled people'.format(build['n_labelled']) if build['n_labelled'] else '')) -%}
        {%- if settings.llm_model -%}
            {%- set used = run_query(
                'select ' ~ 'coalesce(sum(' ~ ['requests', 'failures', 'cache_hits', 'input_tokens + output_tokens'] | join('), 0), coalesce(sum(')
                ~ '), 0), sum(cost_usd) from ' ~ prefix ~ '.llm_usage where is_this_build'
            ).rows[0] -%}
            {%- do lines.append(
                'LLM       {:,} requests ({:,} failed), {:,} answers from the cache, {:,} tokens'.format(*used)
                ~ (', ${:,.2f}'.format(used[4]) if used[4] is not none else '')
            ) -%}
        {%- endif -%}
        {%- set cells = run_query(
            'select count(*), count(case when suppressed then 1 end), '
            ~ 'count(case when suppressed then zone_id end) * 2 > count(*) and not bool_and(suppressed) '
            ~ 'from (select zone_id, suppressed from ' ~ prefix ~ '.zone_demographics '
            ~ 'union all select zone_id, suppressed from ' ~ prefix ~ '.travel_by_group)'
        ).rows[0] -%}
        {%- do lines.extend([
            'Cells     {:,} by zone and group, of which {:,} are hidden to protect groups under 11 people'.format(*cells)
                ~ ('; pool small zones by naming a coarser column of silic_zones in silic_report_zone' if cells[2] else ''),
            'Model     ' ~ build['model_version'] ~ '. Predictions are uncertain: sum the probabilities, do not count the classes.',
            'Tables    trips_enriched, person_attributes, zone_demographics, travel_by_group, input_problems and more,',
            '          in ' ~ (target.path ~ ', schema ' ~ result.node.schema if target.type == 'duckdb' else settings.spark_warehouse ~ '/tables, as Parquet'),
        ]) -%}
        {%- for warning in (build['warnings'] or '').splitlines() -%}
            {%- do lines.append('WARNING   ' ~ warning) -%}
        {%- endfor -%}
        {%- do lines.extend([
            'Try       select dest_purpose, count(*) as trips, avg(p_employment_retired) as share_retired',
            '          from trips_enriched group by dest_purpose order by trips desc;',
            '',
        ]) -%}
        {%- do print(lines | join('\n')) -%}
    {%- endfor -%}
{% endmacro %}


{% macro silic_counts(query) %}
    {%- set parts = [] -%}
    {%- for name, count in run_query(query).rows -%}
        {%- do parts.append('{:,} {}'.format(count, name)) -%}
    {%- endfor -%}
    {{- return(' (' ~ parts | join(', ') ~ ')' if parts else '') -}}
{% endmacro %}
