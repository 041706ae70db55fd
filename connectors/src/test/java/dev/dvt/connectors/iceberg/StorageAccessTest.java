package dev.dvt.connectors.iceberg;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.ErrorCode;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which credentials would go to which host. No request is sent. */
class StorageAccessTest {
    private static final String PUBLIC = "dfs.core.windows.net";
    private static final String CHINA = "dfs.core.chinacloudapi.cn";
    private static final String URL = "https://storage.invalid";

    private static StorageAccess access(Map<String, Object> fields, Map<String, String> vended) {
        return new StorageAccess(new Output("ice", "iceberg", fields, Path.of("")), "the file", vended);
    }

    @Test
    void aCatalogsServerGetsOnlyTheCatalogsKeys() {
        Map<String, Object> own = Map.of("access_key_id", "own", "secret_access_key", "own", "session_token", "own");
        assertThat(access(own, Map.of("s3.endpoint", URL, "s3.access-key-id", "id", "s3.secret-access-key", "key"))
                        .s3("b"))
                .containsEntry("endpoint_url", URL)
                .doesNotContainValue("own");
        for (Map<String, Object> fields : List.of(own, Map.<String, Object>of())) {
            assertFails(
                    ErrorCode.INVALID_OUTPUT,
                    () -> access(fields, Map.of("s3.endpoint", URL, "s3.access-key-id", " "))
                            .s3("b"),
                    "no keys");
        }
        assertThat(access(own, Map.of("s3.endpoint", "https://s3.eu-west-1.amazonaws.com"))
                        .s3("b"))
                .containsAllEntriesOf(own)
                .doesNotContainKey("endpoint_url");
    }

    @Test
    void anEndpointServesOneStorage() {
        StorageAccess bare = access(Map.of("endpoint_url", URL), Map.of());
        assertThat(bare.s3("b")).containsEntry("endpoint_url", URL);
        assertFails(ErrorCode.INVALID_OUTPUT, () -> bare.gcs("b"), "not known to be for gcs");
        assertFails(ErrorCode.INVALID_OUTPUT, () -> bare.azure("c", "acme", PUBLIC), "for azure");
        StorageAccess google = access(Map.of("endpoint_url", URL, "keyfile", "key.json"), Map.of());
        assertThat(google.gcs("b")).containsEntry("endpoint_url", URL);
        assertFails(ErrorCode.INVALID_OUTPUT, () -> google.s3("b"), "for s3");
    }

    @Test
    void aSasTokenGoesOnlyToItsAccountInItsCloud() {
        StorageAccess named = access(Map.of("account", "acme", "sas_token", "own"), Map.of());
        assertThat(named.azure("c", "acme", PUBLIC)).containsEntry("sas_token", "own");
        assertThat(named.azure("c", "other", PUBLIC)).containsOnlyKeys("account", "container");
        assertFails(ErrorCode.INVALID_OUTPUT, () -> named.azure("c", "acme", CHINA), "public cloud");
        assertFails(
                ErrorCode.INVALID_OUTPUT,
                () -> access(Map.of("sas_token", "own"), Map.of()).azure("c", "acme", PUBLIC),
                "which account");
        assertThat(access(Map.of(), Map.of("adls.sas-token.acme." + CHINA, "handed"))
                        .azure("c", "acme", CHINA))
                .containsEntry("endpoint_url", "https://acme.blob.core.chinacloudapi.cn");
    }
}
