package dev.dvt.project;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.pipeline.LandedRecord;
import dev.dvt.federation.store.Store;
import java.util.List;
import java.util.Optional;

/** Takes the selected models, seeds and snapshots off their targets, and nothing else. */
public record Retraction(Inventory inventory, Connections connections, Store store) {
    /** The selection, children first. */
    public List<Asset> selected() {
        return inventory.builtChildrenFirst().stream().filter(Asset::isSelected).toList();
    }

    /** Why the relation that has the asset's name must stay. Empty if it may be dropped. */
    public Optional<String> reasonToKeep(Asset asset, Step step) {
        Address address = asset.address();
        Location location = Location.of(address, inventory.project().profile());
        Optional<String> declared = inventory.sources().stream()
                .filter(source -> source.mayBeAt(location))
                .findFirst()
                .map(source -> "source " + source.name() + " may read it");
        if (declared.isPresent() || !asset.isForeign()) {
            return declared;
        }
        // Beyond the default target only DVT builds, and it leaves a record with all that it lands.
        return target(address)
                .standing(address, step)
                .filter(standing -> standing.publication() == null)
                .map(_ -> "DVT did not land it");
    }

    /**
     * Only for an asset with no reason to be kept.
     *
     * @return false if it was not there
     */
    public boolean drop(Asset asset, Step step) {
        Address address = asset.address();
        Target target = target(address);
        // DVT lands no views, so on another output a view of that name is someone else's.
        boolean dropped =
                (!asset.isForeign() || target.standing(address, step).isPresent()) && target.drop(address, step);
        LandedRecord.forget(store, inventory.project().name(), address);
        return dropped;
    }

    private Target target(Address address) {
        return connections.connector(address.connection()).target();
    }
}
