package dev.dvt.connectors.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.Lake;
import dev.dvt.connectors.files.Zones;
import dev.dvt.connectors.folder.FolderFixture;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FooterTest extends FolderFixture {
    private static final String ROWS = """
            SELECT range - 4000 AS n, if(range % 3000 = 0, NULL, range // 1000)::TINYINT AS sparse, ((range - 4000) / 8)::DECIMAL(30,3) AS wide,
                ((range - 4000) / 4)::DECIMAL(9,2) AS price, DATE '1960-01-01' + range::INTEGER AS day,
                TIMESTAMP '1969-12-31 23:00:00.5' + to_seconds(range) AS moment, chr((100 + range // 30)::INTEGER) || 'x' AS label,
                (range * 2000000000000000::UHUGEINT)::UBIGINT AS unsigned, {n: range} AS nested
            FROM range(8192)""";

    @Test
    void theRowGroupsThatAreKeptHoldEveryRowThatPasses() throws IOException {
        new Lake(folder.bench()).write("whole.parquet", ROWS, "FORMAT parquet, ROW_GROUP_SIZE 2048");
        Path whole = folder.file("whole.parquet");
        List<Column> columns = folder.bench().table("whole").columns();
        Footer footer = Footer.read(whole).orElseThrow();
        Random random = new Random(7);
        Set<String> pruned = new HashSet<>();
        for (Column column : columns.subList(0, columns.size() - 1)) {
            for (Filter.Operator operator : Filter.Operator.values()) {
                int edge = 2048 * (1 + random.nextInt(3)) - random.nextInt(2);
                String value = folder.bench()
                        .compute(
                                "SELECT " + column.name() + "::VARCHAR FROM (" + ROWS + ") OFFSET " + edge + " LIMIT 1")
                        .getFirst();
                Filter filter =
                        new Filter.Term(column.name(), operator, operator.isNullTest() ? List.of() : List.of(value));
                Footer.Selection selection = footer.select(Set.of(column.name()), new Zones(filter, columns));
                Path excerpt = excerpt(whole, selection);
                String condition = " WHERE " + column.name() + " " + operator.sql()
                        + (operator.isNullTest()
                                ? ""
                                : " ('" + value + "'::" + column.type().sql() + ")");

                assertThat(count(excerpt, condition)).as(condition).isEqualTo(count(whole, condition));
                if (selection.chunks().size() < 4) {
                    pruned.add(column.name());
                }
            }
        }
        assertThat(pruned).containsExactlyInAnyOrder("n", "sparse", "wide", "price", "day", "moment", "label");
    }

    @Test
    void boundsInNanosecondsAdmitTheMicrosecondThatIsRead() throws IOException {
        new Lake(folder.bench())
                .write("fine.parquet", "SELECT TIMESTAMP_NS '2024-01-01 00:00:00.000001400' AS seen", "FORMAT parquet");
        Zones zones = new Zones(
                new Filter.Term("seen", Filter.Operator.EQUAL, List.of("2024-01-01 00:00:00.000001+00")),
                List.of(new Column("seen", DataType.of(Kind.TIMESTAMPTZ))));

        assertThat(Footer.read(folder.file("fine.parquet"))
                        .orElseThrow()
                        .select(Set.of("seen"), zones)
                        .chunks())
                .hasSize(1);
    }

    private List<String> count(Path file, String condition) {
        return folder.bench().compute("SELECT count(*) FROM read_parquet(" + Duck.pathLiteral(file) + ")" + condition);
    }

    private Path excerpt(Path whole, Footer.Selection selection) throws IOException {
        byte[] all = Files.readAllBytes(whole);
        byte[] some = new byte[(int) selection.footerStart()];
        selection
                .chunks()
                .forEach(chunk ->
                        System.arraycopy(all, (int) chunk.offset(), some, (int) chunk.offset(), (int) chunk.length()));
        Path file = Files.write(project.resolve(folder.bench().newName()), some);
        selection.writeFooter(file);
        return file;
    }
}
