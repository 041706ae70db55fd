package dev.dvt.cli.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A loopback proxy in front of a database, which can cut a connection at the statement that publishes a model. */
final class CommitCutter implements AutoCloseable {
    /** The statements that take a relation's publishing lock. A connection has named the model by then. */
    private static final Pattern LOCK = Pattern.compile("pg_advisory_xact_lock\\(|SET wait_timeout");

    /** On MariaDB a RENAME commits by itself. */
    private static final Pattern COMMIT = Pattern.compile("\\bCOMMIT\\b|RENAME TABLE");

    private static final Pattern MODEL =
            Pattern.compile(Shop.MODELS.stream().map(Shop.Model::name).collect(joining("|")));

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final int serverPort;
    private final Function<String, Optional<Fault>> faultOfModel;

    CommitCutter(int serverPort, Function<String, Optional<Fault>> faultOfModel) throws IOException {
        this.serverPort = serverPort;
        this.faultOfModel = faultOfModel;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.ofPlatform().daemon().start(() -> serve(client));
            }
        } catch (IOException closed) {
            // The test has ended.
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicBoolean deaf = new AtomicBoolean();
            Thread answers = Thread.ofPlatform().daemon().start(() -> passAnswers(server, client, deaf));
            byte[] buffer = new byte[1 << 16];
            String model = "";
            boolean publishing = false;
            for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
                String text = new String(buffer, 0, length, ISO_8859_1);
                model = MODEL.matcher(text)
                        .results()
                        .map(MatchResult::group)
                        .findFirst()
                        .orElse(model);
                publishing |= LOCK.matcher(text).find();
                Optional<Fault> cut = Optional.empty();
                if (publishing && COMMIT.matcher(text).find()) {
                    publishing = false;
                    cut = faultOfModel.apply(model);
                }
                if (cut.isPresent()) {
                    if (cut.get().kind() == Fault.Kind.COMMIT_LOST) {
                        return;
                    }
                    deaf.set(true);
                    if (cut.get().kind() == Fault.Kind.COMMIT_LATE) {
                        client.close();
                        Thread.sleep(cut.get().duration());
                    }
                    server.getOutputStream().write(buffer, 0, length);
                    answers.join();
                    return;
                }
                server.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException | InterruptedException gone) {
            // One end has gone, and the other is closed with it.
        }
    }

    /** Once the client is deaf, the server's next answer ends the connection instead. */
    private static void passAnswers(Socket server, Socket client, AtomicBoolean deaf) {
        try (client) {
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = server.getInputStream().read(buffer)) > 0 && !deaf.get(); ) {
                client.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException gone) {
            // As in serve.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
