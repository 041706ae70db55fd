package dev.dvt.connectors.folder;

import dev.dvt.connectors.testing.Gap;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.TypeGauntlet;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The formats that no bucket's contract lands in. */
@ParameterizedClass
@ValueSource(strings = {"json", "jsonl.zst", "avro", "ipc"})
class FormatGauntletTest implements TypeGauntlet {
    @Parameter
    private String format;

    private Workbench bench;

    @BeforeEach
    void openBench(@TempDir Path project) {
        bench = new Workbench(TestingDatabase.withoutSql(TestingFolder.oddlyNamed(project, format)));
    }

    @AfterEach
    void closeBench() {
        bench.close();
    }

    @Override
    public Workbench bench() {
        return bench;
    }

    /** Each read makes a copy of the file. */
    @Override
    public boolean hasSlowStatements() {
        return true;
    }

    @Override
    public Set<Gap> gaps() {
        return Set.of(Gap.NO_SQL, Gap.NO_USERS);
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return Fidelity.EXACT;
    }
}
