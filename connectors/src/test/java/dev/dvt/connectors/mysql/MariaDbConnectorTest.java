package dev.dvt.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.NativeType;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MariaDbConnectorTest extends MySqlFamilyContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingMariaDb.createDatabase(projectDirectory);
    }

    @Override
    public List<NativeType> nativeTypes() {
        String first = "'0a1b2c3d-4e5f-1071-8293-a4b5c6d7e8f9'";
        String second = "'fa1b2c3d-4e5f-1071-8293-04b5c6d7e8f9'";
        return Stream.concat(
                        super.nativeTypes().stream(),
                        Stream.of(
                                NativeType.of("uuid", first, first + "::UUID").and(second, second),
                                NativeType.of("inet6", "'2001:db8::ff00:42'", "'2001:db8::ff00:42'")
                                        .and("'::1'", "'::1'"),
                                NativeType.of("inet4", "'10.0.0.9'", "'10.0.0.9'")
                                        .and("'9.0.0.1'", "'9.0.0.1'"),
                                NativeType.unreadable("varchar(5)", "_utf8mb4 x'EDA080'")))
                .toList();
    }

    @Test
    void namesTheServer() {
        assertThat(bench().connector().check(new Step())).startsWith("MariaDB ");
    }
}
