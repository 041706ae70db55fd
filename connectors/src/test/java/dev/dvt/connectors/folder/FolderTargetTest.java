package dev.dvt.connectors.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FolderTargetTest extends FolderFixture {
    private Load land(String format, String query) {
        Data data = folder.bench().data(query);
        Load plain = folder.bench().newLoad("stock", data);
        Address address = new Address("lake", plain.address().relation(), format);
        Load load = new Load(address, plain.landings(), plain.run(), plain.extractedAt(), List.of());
        folder.bench().publish(load, data, Feed.DUCK);
        return load;
    }

    private Optional<Publication> publication() {
        return folder.bench().target().lastPublication(folder.bench().address("stock"), new Step());
    }

    @Test
    void aRebuildInAnotherFormatRemovesOnlyItsOwnFile() throws IOException {
        land("csv", "SELECT 1 AS n");
        land("parquet", "SELECT 2 AS n");
        assertThat(folder.file("stock.csv")).doesNotExist();
        assertThat(folder.read("stock")).containsExactly("2");

        folder.write("stock.csv", "n\n1\n");
        land("parquet", "SELECT 3 AS n");
        assertThat(folder.file("stock.csv")).hasContent("n\n1\n");
    }

    @Test
    void theNewerFileCountsIfARunDiedBeforeRemovingTheOlder() throws IOException {
        land("parquet", "SELECT 1 AS n");
        byte[] older = Files.readAllBytes(folder.file("stock.parquet"));
        Load newer = land("csv", "SELECT 2 AS n");
        Files.write(folder.file("stock.parquet"), older);
        assertThat(folder.read("stock")).containsExactly("2");
        assertThat(publication()).contains(newer.publication(1));
    }

    @Test
    void aSidecarCountsOnlyForTheContentThatItDescribes() throws IOException {
        Load load = land("csv", "SELECT '7' AS code");
        assertThat(publication()).contains(load.publication(1));
        assertThat(folder.columns("stock")).containsExactly("code VARCHAR");

        folder.write("stock.csv", "code\n8\n");
        assertThat(publication()).isEmpty();
        assertThat(folder.columns("stock")).containsExactly("code BIGINT");
    }

    @Test
    void aCopyUnderAnotherNameKeepsItsTypesAndIsNotDvts() throws IOException {
        folder.bench().land("totals", "SELECT 5::HUGEINT AS total");
        Files.copy(folder.file("totals.parquet"), folder.file("stock.parquet"));
        assertThat(folder.columns("stock")).containsExactly("total HUGEINT");
        assertThat(publication()).isEmpty();
    }

    @Test
    void replacesADamagedFileAndKeepsItsPermissions() throws IOException {
        folder.write("stock.parquet", "half a file");
        Files.setPosixFilePermissions(folder.file("stock.parquet"), PosixFilePermissions.fromString("rw-r-----"));
        land("parquet", "SELECT 1 AS n");
        assertThat(folder.read("stock")).containsExactly("1");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.file("stock.parquet"))))
                .isEqualTo("rw-r-----");
    }

    @Test
    void sweepsWhatADeadProcessStaged() throws IOException {
        folder.write(LocalObjects.HIDDEN + "/_dvt_scratch_1.lock", "");
        folder.write(LocalObjects.HIDDEN + "/_dvt_scratch_1/rows", "half a file");
        land("parquet", "SELECT 1 AS n");
        assertThat(folder.bench().workingObjects()).isEmpty();
    }

    @Test
    void csvKeepsAnyTextAndTheNullsOfALoneColumn() {
        for (String values : List.of(
                "[NULL, '', ' ', 'a' || chr(13), chr(10), '\"', chr(0), NULL]", "[repeat('x,', 1500000), 'y']")) {
            String query = "SELECT unnest(" + values + ") AS \"sep=;\"";
            land("csv", query);
            assertThat(folder.read("stock"))
                    .isEqualTo(folder.bench().rows(folder.bench().data(query)));
        }
    }

    @Test
    void rowsOfOneSliceKeepTheirOrder() {
        for (String format : List.of("parquet", "csv")) {
            land(format, "SELECT range AS n FROM range(400000) ORDER BY n DESC");
            String file = Duck.literal(project.resolve("lake/stock." + format).toString());
            assertThat(folder.bench()
                            .compute(
                                    "SELECT bool_and(n + place = 400000) FROM (SELECT n, row_number() OVER () AS place FROM "
                                            + file + ")"))
                    .containsExactly("true");
        }
    }

    @Test
    void dropsOnlyItsOwnFiles() throws IOException {
        Address address = land("parquet", "SELECT 1 AS n").address();
        folder.write("stock.csv", "n\n1\n");
        folder.write("events/day=1/part.csv", "n\n1\n");
        folder.write("notes/readme.txt", "none");
        assertThat(folder.bench().connector().tables(null, new Step()))
                .extracting(Relation::name)
                .containsExactly("events", "stock.csv", "stock.parquet");

        assertThat(folder.bench().target().drop(address, new Step())).isTrue();
        assertThat(folder.bench().target().drop(address, new Step())).isFalse();

        assertThat(folder.file("stock.parquet")).doesNotExist();
        assertThat(folder.file("stock.csv")).hasContent("n\n1\n");
    }
}
