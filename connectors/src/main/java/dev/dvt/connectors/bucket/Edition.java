package dev.dvt.connectors.bucket;

import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.store.Bucket.Entry;

/** A model as DVT has published it in one form. There are several only if a run died while it changed the form. */
sealed interface Edition {
    Publication publication();

    /** The key of its file, or of its folder with the slash. */
    String key();

    record OneFile(Entry file, Provenance provenance) implements Edition {
        @Override
        public Publication publication() {
            return provenance.publication();
        }

        @Override
        public String key() {
            return file.key();
        }
    }

    record Parts(String key, Manifest manifest) implements Edition {
        @Override
        public Publication publication() {
            return manifest.provenance().publication();
        }
    }

    record Table(String key, TableFormat format, Target target, Publication publication) implements Edition {}
}
