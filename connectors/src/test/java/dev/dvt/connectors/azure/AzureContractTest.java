package dev.dvt.connectors.azure;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import dev.dvt.connectors.Stores;
import dev.dvt.connectors.bucket.CloudContract;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureContractTest extends CloudContract {
    @Override
    protected TestingBucket createBucket() throws IOException {
        return TestingAzurite.createContainer();
    }

    @Override
    protected String bucketField() {
        return "container";
    }

    @Override
    protected Store openStore(TestingBucket bucket, Path scratch) {
        return Stores.open(
                "az://" + bucket.fields().get("container") + "/store",
                scratch,
                Map.of(
                        "AZURE_STORAGE_ACCOUNT",
                        TestingAzurite.ACCOUNT,
                        "AZURE_STORAGE_KEY",
                        TestingAzurite.KEY,
                        "AZURE_STORAGE_SERVICE_ENDPOINT",
                        bucket.endpoint()));
    }

    @Test
    void signsInWithASasToken(@TempDir Path project) {
        String token = TestingAzurite.client(server())
                .generateSas(new BlobServiceSasSignatureValues(
                        OffsetDateTime.now(ZoneOffset.UTC).plusHours(1), BlobContainerSasPermission.parse("rl")));
        Map<String, Object> fields =
                new HashMap<>(bench().database().outputWith("access_key", "").fields());
        assertFails(
                ErrorCode.LOGIN_REFUSED, () -> bench().connect(new Output("lake", "azure", fields, project)), "TLS");
        fields.put("sas_token", token);
        try (Connector reader = bench().connect(new Output("lake", "azure", fields, project))) {
            assertThat(reader.check(new Step())).contains("read but not written");
        }
    }

    @Test
    void leavesOutTheDirectoriesOfAHierarchicalNamespace() {
        lake().write("sales/year=2024", "");
        TestingAzurite.client(server())
                .getBlobClient("it's/la[k]e/sales/year=2024")
                .setMetadata(Map.of("hdi_isfolder", "true"));
        lake().write("sales/year=2024/a.csv", "n\n1\n");
        assertThat(bench().read("sales")).containsExactly("1|2024");
    }
}
