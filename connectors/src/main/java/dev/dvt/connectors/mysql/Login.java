package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Output;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.MariaDbDataSource;

/** Opens connections to an output, with TLS whenever the server offers it, as dbt does. */
final class Login extends MariaDbDataSource {
    enum Purpose {
        QUERIES,
        /** Only such a connection tells the server that it may ask for local data. */
        LOADING,
        /** Only such a connection takes several statements in one text. */
        USERS_SQL
    }

    private static final int CONNECT_TIMEOUT_SECONDS = 10;

    private final String host;
    private final int port;
    private final @Nullable String socket;
    private final String user;
    private final String password;
    private volatile boolean tls;
    private volatile boolean succeeded;

    Login(Output output) {
        socket = output.text("unix_socket")
                .map(path -> output.resolve(path).toString())
                .orElse(null);
        host = socket == null ? output.requiredText("server", "host") : "localhost";
        port = output.integer("port").orElse(3306);
        if (port < 1 || port > 65_535) {
            throw output.invalid("port is not between 1 and 65535: " + port, "correct port");
        }
        user = output.requiredText("username", "user", "UID");
        password = output.text("password", "PWD", "pass").orElse("");
        tls = !output.flag("ssl_disabled").orElse(false) && socket == null;
    }

    /** Whether the server has ever answered, so that its absence may be a restart. */
    boolean hasSucceeded() {
        return succeeded;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return open(Purpose.QUERIES);
    }

    Connection open(Purpose purpose) throws SQLException {
        boolean encrypted = tls;
        try {
            Connection connection = Driver.connect(configuration(encrypted, purpose));
            succeeded = true;
            return connection;
        } catch (SQLException failure) {
            // The driver has no "preferred" mode, and no code for this failure.
            if (!encrypted || !String.valueOf(failure.getMessage()).contains("ssl not enabled in the server")) {
                throw failure;
            }
            tls = false;
            return open(purpose);
        }
    }

    private Configuration configuration(boolean encrypted, Purpose purpose) throws SQLException {
        // A builder made from nothing leaves a field null that the driver reads when it connects.
        Configuration.Builder blank =
                Configuration.parse("jdbc:mariadb://localhost/").toBuilder().addresses();
        Configuration.Builder builder = socket == null ? blank.addHost(host, port) : blank.addLocalSocketHost(socket);
        return builder.user(user)
                .password(password)
                .sslMode(encrypted ? "trust" : "disable")
                .allowPublicKeyRetrieval(true)
                .allowLocalInfile(purpose == Purpose.LOADING)
                .allowMultiQueries(purpose == Purpose.USERS_SQL)
                .connectTimeout(CONNECT_TIMEOUT_SECONDS * 1000)
                .transactionIsolation("REPEATABLE-READ")
                .useServerPrepStmts(false)
                .cachePrepStmts(false)
                .permitRedirect(false)
                .cacheCodecs(true)
                .build();
    }

    @Override
    public int getLoginTimeout() {
        return CONNECT_TIMEOUT_SECONDS;
    }

    /** The pool's own timeout does not replace the one for connecting. */
    @Override
    public void setLoginTimeout(int seconds) {}
}
