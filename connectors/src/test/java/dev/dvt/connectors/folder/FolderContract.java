package dev.dvt.connectors.folder;

import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Gap;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** The contract on a folder whose models land in one format. */
abstract class FolderContract extends ConnectorContract {
    private final String format;

    FolderContract(String format) {
        this.format = format;
    }

    @Override
    protected TestingDatabase createDatabase(Path project) {
        return TestingDatabase.withoutSql(new Output(
                "lake", "filesystem", Map.of("path", "la[k]e=1", "prefix", "it's", "format", format), project));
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
