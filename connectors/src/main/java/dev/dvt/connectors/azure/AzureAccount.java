package dev.dvt.connectors.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import dev.dvt.connectors.bucket.Locator;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A storage account, and how to sign in: by its key, else by a SAS token, else by Azure's default chain. */
record AzureAccount(String name, Optional<String> endpoint, Optional<String> key, Optional<String> sasToken) {
    static final String NAME = "[a-z0-9]{3,24}";

    private static final int TRIES = 5;

    static AzureAccount of(Map<String, String> environment) {
        String name = Locator.variable(environment, "AZURE_STORAGE_ACCOUNT")
                .filter(given -> given.matches(NAME))
                .orElseThrow(() -> new DvtException(
                        ErrorCode.USAGE,
                        "Cannot open the container, a variable names no account: AZURE_STORAGE_ACCOUNT",
                        "set it to the storage account's name"));
        return new AzureAccount(
                name,
                Locator.endpoint(environment, "AZURE_STORAGE_SERVICE_ENDPOINT"),
                Locator.variable(environment, "AZURE_STORAGE_KEY"),
                Locator.variable(environment, "AZURE_STORAGE_SAS_TOKEN"));
    }

    String url() {
        return endpoint.orElse("https://" + name + ".blob.core.windows.net");
    }

    BlobContainerClient container(String container) {
        HttpClient http = new JdkHttpClientBuilder()
                .connectionTimeout(Duration.ofSeconds(10))
                .build();
        BlobServiceClientBuilder builder = new BlobServiceClientBuilder()
                .endpoint(url())
                .httpClient(http)
                .retryOptions(new RequestRetryOptions(
                        RetryPolicyType.EXPONENTIAL, TRIES, null, Duration.ofMillis(150), Duration.ofSeconds(5), null));
        if (key.isPresent()) {
            if (!key.get().matches("([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}")) {
                throw refused("its key is not Base64", "copy the whole key, and not the connection string");
            }
            builder.credential(new StorageSharedKeyCredential(name, key.get()));
        } else if (sasToken.isPresent()) {
            builder.sasToken(sasToken.get());
        } else if (url().startsWith("https:")) {
            builder.credential(
                    new DefaultAzureCredentialBuilder().httpClient(http).build());
        } else {
            throw refused("an endpoint without TLS needs a key or a SAS token", "set access_key or sas_token");
        }
        return builder.buildClient().getBlobContainerClient(container);
    }

    private DvtException refused(String reason, String hint) {
        return new DvtException(
                ErrorCode.LOGIN_REFUSED, "Cannot sign in to the storage account, " + reason + ": " + name, hint);
    }

    /** Leaves out the credentials. */
    @Override
    public String toString() {
        return name;
    }
}
