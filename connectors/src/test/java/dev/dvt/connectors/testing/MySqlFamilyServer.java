package dev.dvt.connectors.testing;

import dev.dvt.federation.connector.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the MySQL and MariaDB test servers share. */
public abstract class MySqlFamilyServer extends TestingServer {
    private static final String CREATE_USER =
            createUserSql(USER) + ";\nGRANT ALL ON *.* TO " + USER + " WITH GRANT OPTION;\n";

    private final String outputName;
    private final String type;
    private final String image;
    private final List<String> settings = new ArrayList<>(List.of(
            "--skip-name-resolve",
            "--skip-log-bin",
            "--local-infile=ON",
            "--performance-schema=OFF",
            "--innodb-doublewrite=OFF",
            "--innodb-flush-log-at-trx-commit=2"));

    protected MySqlFamilyServer(String outputName, String type, String image, List<String> ownSettings) {
        this.outputName = outputName;
        this.type = type;
        this.image = image;
        settings.addAll(ownSettings);
    }

    @Override
    protected final Image image() {
        return new Image(
                image,
                3306,
                Map.of("MYSQL_ROOT_PASSWORD", PASSWORD),
                Map.of("/docker-entrypoint-initdb.d/user.sql", CREATE_USER),
                settings);
    }

    protected final void start(LocalServer server, String installer, String installOption, String daemon)
            throws IOException {
        Path directory = server.directory();
        List<String> shared = List.of(
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + directory.resolve("data"),
                "--tmpdir=" + directory,
                "--innodb-flush-method=nosync");
        server.run(command(installer, shared, List.of(installOption)));
        List<String> serving = new ArrayList<>(settings);
        serving.addAll(List.of(
                "--bind-address=" + HOST,
                "--port=" + server.port(),
                "--socket=" + directory.resolve("socket"),
                "--pid-file=" + directory.resolve("pid"),
                "--init-file=" + server.write("user.sql", CREATE_USER)));
        server.launch("KILL", command(daemon, shared, serving));
    }

    private static List<String> command(String program, List<String> first, List<String> rest) {
        return Stream.of(List.of(program), first, rest).flatMap(List::stream).toList();
    }

    @Override
    protected final Connection connect(int port, String database) throws SQLException {
        String url = "jdbc:mariadb://" + HOST + ":" + port + "/" + database
                + "?sslMode=disable&allowPublicKeyRetrieval=true&allowMultiQueries=true";
        return DriverManager.getConnection(url, USER, PASSWORD);
    }

    @Override
    protected final Output output(int port, String database, Path projectDirectory) {
        Map<String, Object> fields = Map.of(
                "type", type, "host", HOST, "port", port, "user", USER, "password", PASSWORD, "schema", database);
        return new Output(outputName, type, fields, projectDirectory);
    }

    @Override
    protected final List<String> createReaderSql() {
        return List.of(createUserSql(READER));
    }

    private static String createUserSql(String user) {
        return "CREATE USER IF NOT EXISTS " + user + " IDENTIFIED BY '" + PASSWORD + "'";
    }
}
