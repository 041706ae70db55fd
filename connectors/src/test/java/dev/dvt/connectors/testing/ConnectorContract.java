package dev.dvt.connectors.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every connector must do. An engine writes one subclass, which creates a database and overrides the declarations
 * of {@link ContractSubject}. Its own tests may live there too, and use {@link #bench()}.
 */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class ConnectorContract
        implements ReadingContract,
                PushdownContract,
                PublishingContract,
                FaultContract,
                DependentsContract,
                DeltaContract,
                UserSqlContract,
                CatalogContract,
                TypeGauntlet {
    private Workbench bench;

    /** An empty database for one test. Any files belong under the project directory. */
    protected abstract TestingDatabase createDatabase(Path projectDirectory) throws IOException;

    @BeforeEach
    final void openBench(@TempDir Path projectDirectory) throws IOException {
        bench = new Workbench(createDatabase(projectDirectory));
    }

    @AfterEach
    final void closeBench() {
        if (bench != null) {
            bench.close();
        }
    }

    @Override
    public final Workbench bench() {
        return bench;
    }
}
