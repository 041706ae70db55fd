package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What DVT last landed at one address.
 *
 * @param declared the columns as DVT asked for them
 * @param landed the columns as the target's catalog gave them back
 */
public record LandedRecord(
        String model, Address address, Publication publication, List<Landing> declared, List<Landed.Declared> landed) {
    private static final String KEY = "landed/";

    public static List<LandedRecord> all(Store store, String project) {
        return store.list(KEY + project).stream()
                .flatMap(key -> store.get(key, LandedRecord.class).stream())
                .sorted(Comparator.comparing(LandedRecord::model)
                        .thenComparing(record -> record.address().toString()))
                .toList();
    }

    void save(Store store, String project) {
        store.put(key(project, address), this);
    }

    public static void forget(Store store, String project, Address address) {
        store.delete(key(project, address));
    }

    private static String key(String project, Address address) {
        return KEY + project + "/" + Naming.hash(Json.write(List.of(address.connection(), address.relation())));
    }

    /** One sentence for each column that is not as it was declared. */
    public List<String> differences(List<Landed.Declared> actual) {
        Map<String, String> remaining = new LinkedHashMap<>();
        actual.forEach(column -> remaining.put(column.name(), column.declaration()));
        List<String> differences = new ArrayList<>();
        for (Landing landing : declared) {
            String found = remaining.remove(landing.name());
            if (!landing.declaration().equalsIgnoreCase(found)) {
                differences.add("column " + landing.name() + " was declared " + landing.declaration() + ", but is "
                        + (found == null ? "missing" : found));
            }
        }
        remaining.forEach(
                (name, declaration) -> differences.add("column " + name + " was not declared, but is " + declaration));
        return differences;
    }
}
