package dev.dvt.federation.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclaredTypesTest extends PipelineFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            select label, upper(label) as loud, id from <a> order by price                        | own label, VARCHAR, own id
            select y.label, x.day from <a> x left join <b> y using (id)                           | own label, own day
            with c as (select day, label from <a>) select y.label, x.day from c x, c y            | own label, own day
            select label, count(*) as n, max(day) as last from <a> group by 1                     | own label, BIGINT, DATE
            select row_number() over () as n, label from <a> where id in (select id from <b>)     | BIGINT, own label
            select label, (select max(label) from <b> y where y.id > x.id) as m, day from <a> x   | own label, VARCHAR, own day
            select label, id from <a> union all select label, id from <b>                         | own label, own id
            select label, id from <a> union all select 'far longer than any label', id from <b>   | VARCHAR, own id
            select coalesce(label, 'far longer than any label') as label from <a>                 | VARCHAR
            select label from <a> full join <b> using (label)                                     | VARCHAR
            select distinct id::bigint as id, label from <a>                                      | BIGINT, own label
            """)
    void onlyAColumnThatHoldsItsSourcesValuesKeepsItsDeclaration(String sql, String declarations) {
        buildAndCheck(sql);
        assertThat(connector.landed.get("result").stream()
                        .map(Landing::declaration)
                        .collect(joining(", ")))
                .isEqualTo(declarations);
    }

    @Test
    void aWideDecimalTakesTheScaleThatItsValuesNeed() {
        wide("2.50", "-0.9876543210987654321098765", "1234567890123.0000000000000000000000000000000");
        build("select sum(wide) as total from <a> where wide > -0.9876543210987654321098766");
        assertThat(rows("FROM result")).containsExactly("1234567890124.5123456789012345678901235");
    }

    @ParameterizedTest
    @CsvSource({
        "0.9876543210987654321098, 98765432109876543210.5, 98765432109876543210.5",
        "1, NaN, NaN",
        "1, -Infinity, -Infinity"
    })
    void aWideDecimalThatNoDecimalHoldsIsRefusedByName(String first, String second, String offending) {
        wide(first, second);
        assertThatThrownBy(() -> build("select wide + 0 as same from <a>"))
                .isInstanceOf(DvtException.class)
                .hasMessageContainingAll("column wide", "tables.a", offending);
    }

    @Test
    void aListOfWideDecimalsIsSizedByItsElements() {
        execute("CREATE OR REPLACE TABLE a AS SELECT ['1.25', NULL, '-30'] AS wides");
        connector.declared.put("wides", DataType.list(DataType.of(Kind.WIDE_DECIMAL)));
        build("select list_sum(wides) as total from <a>");
        assertThat(rows("FROM result")).containsExactly("-28.75");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    select coalesce(nullif(wide, 10), 0.075) as n from <a>                 | 0.075 | DECIMAL(38,3)
    select wide as n from <a> where wide < 0 union all select 19.99        | 19.99 | DECIMAL(38,2)
    select greatest(wide, 10.5) as n from <a>                              | 10.5  | DECIMAL(38,1)
    select wide::decimal(20, 2) as n from <a>                              | 10.00 | DECIMAL(20,2)
    """)
    void aWideDecimalRoundsNoFinerOneThatItMeets(String sql, String value, String declaration) {
        wide("10");

        build(sql);

        assertThat(rows("FROM result")).containsExactly(value);
        assertThat(connector.landed.get("result").getFirst().declaration()).isEqualTo(declaration);
    }

    private void wide(String... values) {
        execute("CREATE OR REPLACE TABLE a AS SELECT unnest(["
                + Arrays.stream(values).map(Duck::literal).collect(joining(", ")) + "]) AS wide");
        connector.declared.put("wide", DataType.of(Kind.WIDE_DECIMAL));
    }
}
