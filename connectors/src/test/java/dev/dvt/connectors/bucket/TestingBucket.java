package dev.dvt.connectors.bucket;

import dev.dvt.federation.connector.Output;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * An empty bucket on a loopback server.
 *
 * @param fields those of its output, without the endpoint
 * @param path what follows the port in the endpoint
 */
public record TestingBucket(String type, Map<String, Object> fields, int port, String path) {
    public String endpoint() {
        return "http://127.0.0.1:" + port + path;
    }

    public Output output(Path project, String format) {
        Map<String, Object> all = new HashMap<>(fields);
        all.putAll(Map.of("endpoint_url", endpoint(), "prefix", "it's/la[k]e", "format", format));
        return new Output("lake", type, all, project);
    }

    public TestingBucket behind(FaultyProxy proxy) {
        return new TestingBucket(type, fields, proxy.port(), path);
    }
}
