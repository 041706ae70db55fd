package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.HandlerRegistry;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a secured Temporal asks of its clients, on loopback before the dev server, which asks nothing. */
final class TestingFront implements AutoCloseable {
    enum Demand {
        TLS,
        CERTIFICATE,
        API_KEY,
        CERTIFICATE_AND_KEY;

        boolean certificate() {
            return this == CERTIFICATE || this == CERTIFICATE_AND_KEY;
        }

        boolean apiKey() {
            return this == API_KEY || this == CERTIFICATE_AND_KEY;
        }
    }

    static final String API_KEY = "an-api-key-for-tests";
    static final String SERVER_NAME = "temporal.test";

    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    private final Path folder;
    private final Demand demand;
    private final ManagedChannel behind;
    private final Server server;

    /** @param folder takes server.crt, client.crt and their keys, unless it has them */
    TestingFront(TestingTemporal temporal, Path folder, Demand demand) throws Exception {
        this.folder = folder;
        this.demand = demand;
        certify("server");
        certify("client");
        TlsServerCredentials.Builder tls = TlsServerCredentials.newBuilder()
                .keyManager(
                        folder.resolve("server.crt").toFile(),
                        folder.resolve("server.key").toFile());
        if (demand.certificate()) {
            tls.trustManager(folder.resolve("client.crt").toFile()).clientAuth(TlsServerCredentials.ClientAuth.REQUIRE);
        }
        behind = Grpc.newChannelBuilder(temporal.address(), InsecureChannelCredentials.create())
                .build();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), tls.build())
                .permitKeepAliveTime(1, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                .fallbackHandlerRegistry(new HandlerRegistry() {
                    @Override
                    public ServerMethodDefinition<?, ?> lookupMethod(String name, @Nullable String authority) {
                        MethodDescriptor<byte[], byte[]> method = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                                .setFullMethodName(name)
                                .setType(MethodDescriptor.MethodType.UNARY)
                                .build();
                        return ServerMethodDefinition.create(method, TestingFront.this::admit);
                    }
                })
                .build()
                .start();
    }

    /** The variables of a client that meets the demand. */
    Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>();
        environment.put("TEMPORAL_ADDRESS", "127.0.0.1:" + server.getPort());
        environment.put(
                "TEMPORAL_TLS_SERVER_CA_CERT_PATH", folder.resolve("server.crt").toString());
        environment.put("TEMPORAL_TLS_SERVER_NAME", SERVER_NAME);
        if (demand.certificate()) {
            environment.put(
                    "TEMPORAL_TLS_CLIENT_CERT_PATH",
                    folder.resolve("client.crt").toString());
            environment.put(
                    "TEMPORAL_TLS_CLIENT_KEY_PATH", folder.resolve("client.key").toString());
        }
        if (demand.apiKey()) {
            environment.put("TEMPORAL_API_KEY", API_KEY);
        }
        return environment;
    }

    private ServerCall.Listener<byte[]> admit(ServerCall<byte[], byte[]> call, Metadata headers) {
        if (demand.apiKey() && !("Bearer " + API_KEY).equals(headers.get(AUTHORIZATION))) {
            call.close(Status.UNAUTHENTICATED.withDescription("Request unauthorized"), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        // The call inherits the caller's deadline and cancellation from gRPC's context.
        ClientCall<byte[], byte[]> onward = behind.newCall(call.getMethodDescriptor(), CallOptions.DEFAULT);
        onward.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(byte[] answer) {
                        call.sendHeaders(new Metadata());
                        call.sendMessage(answer);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        call.close(status, trailers);
                    }
                },
                headers);
        onward.request(1);
        call.request(1);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(byte[] request) {
                onward.sendMessage(request);
                onward.halfClose();
            }
        };
    }

    /** Makes a self-signed certificate. */
    private void certify(String name) throws Exception {
        Path store = folder.resolve(name + ".p12");
        if (Files.exists(store)) {
            return;
        }
        String password = "for-tests";
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair", "-keyalg", "EC"));
        keytool.addAll(List.of("-alias", name, "-dname", "CN=" + name, "-ext", "san=dns:" + SERVER_NAME));
        keytool.addAll(List.of("-startdate", "-1d", "-keystore", store.toString(), "-storepass", password));
        assertThat(new ProcessBuilder(keytool).start().waitFor())
                .as("keytool's exit code")
                .isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), password.toCharArray());
        writePem(name + ".crt", "CERTIFICATE", keys.getCertificate(name).getEncoded());
        writePem(
                name + ".key",
                "PRIVATE KEY",
                keys.getKey(name, password.toCharArray()).getEncoded());
    }

    private void writePem(String file, String kind, byte[] content) throws IOException {
        Files.writeString(folder.resolve(file), pem(kind, content));
    }

    static String pem(String kind, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(content));
    }

    @Override
    public void close() {
        server.shutdownNow();
        behind.shutdownNow();
    }
}
