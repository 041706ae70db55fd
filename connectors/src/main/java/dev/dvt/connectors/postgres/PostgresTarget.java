package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Index;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

final class PostgresTarget implements Target {
    private static final String WRONG_OBJECT_TYPE = "42809";

    private final Databases databases;
    private final Tuning tuning;

    PostgresTarget(Databases databases, Tuning tuning) {
        this.databases = databases;
        this.tuning = tuning;
    }

    @Override
    public Set<Ability> abilities() {
        return EnumSet.allOf(Ability.class);
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        try (Session session = new Session(databases.own(), step)) {
            return DeclaredType.resolve(session, name, declaration);
        } catch (SQLException failure) {
            throw PostgresErrors.classify("declare column " + name, failure, step);
        }
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        Place place = place(address);
        return Landings.of(columns, () -> moneyScale(place));
    }

    private static int moneyScale(Place place) {
        Step step = new Step();
        try (Session session = place.session(step)) {
            return Integer.parseInt(session.value("SELECT scale(0::money::numeric)"));
        } catch (SQLException failure) {
            throw PostgresErrors.classify("load " + place.address(), failure, step);
        }
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        List<Relation> projectViews =
                load.projectViews().stream().map(databases::complete).toList();
        StagedLoad staged = null;
        try {
            staged = new StagedLoad(place(load.address()), load, projectViews, step);
            staged.fill(rows, tuning);
            return staged;
        } catch (SQLException | RuntimeException failure) {
            if (staged != null) {
                staged.close();
            }
            throw failure instanceof SQLException refusal
                    ? PostgresErrors.loading(load.address(), refusal, step)
                    : DvtException.from(failure);
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return standing(address, step).map(Standing::publication);
    }

    @Override
    public void annotate(Address address, Annotations annotations, Step step) {
        Place place = place(address);
        try (Session session = place.session(step)) {
            new Annotator(session, place).apply(annotations);
        } catch (SQLException failure) {
            throw PostgresErrors.classify("set the grants and comments of " + address, failure, step);
        }
    }

    @Override
    public boolean drop(Address address, Step step) {
        Place place = place(address);
        try (Session session = place.session(step)) {
            return new Removal(session, place).run();
        } catch (SQLException failure) {
            throw PostgresErrors.classify("drop " + address, failure, step);
        }
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        Place place = place(address);
        try (Session session = place.session(step)) {
            Optional<Existing> existing =
                    Existing.find(session, place, SharedScan.BEGIN).filter(Existing::isTable);
            return existing.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Standing(
                            existing.get().columns(),
                            existing.get().publication(session, place).orElse(null)));
        } catch (SQLException failure) {
            throw PostgresErrors.classify("inspect " + address, failure, step);
        }
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        Place place = place(address);
        try (Session session = place.session(step)) {
            String lock = SharedScan.BEGIN + "LOCK TABLE " + place.qualified() + " IN ACCESS SHARE MODE;";
            Optional<Existing> table = Existing.find(session, place, lock).filter(Existing::isTable);
            if (table.isEmpty()) {
                return Optional.empty();
            }
            long rows = Long.parseLong(session.value("SELECT count(*) FROM " + place.qualified()));
            return Optional.of(new Landed(
                    table.get().columns(),
                    rows,
                    table.get().publication(session, place).orElse(null)));
        } catch (SQLException failure) {
            if (PostgresErrors.isMissing(failure)
                    || PostgresErrors.state(failure).equals(WRONG_OBJECT_TYPE)) {
                return Optional.empty();
            }
            throw PostgresErrors.classify("inspect " + address, failure, step);
        }
    }

    private Place place(Address address) {
        Place place = databases.place(address);
        Sql.NAMING.requireFits(place.schema());
        Sql.NAMING.requireFits(place.name());
        return place;
    }

    @Override
    public List<Index> indexes(Address address, Step step) {
        Place place = place(address);
        try (Session session = place.session(step)) {
            return session.query("""
    SELECT relname, indisprimary, indisunique,
           (SELECT string_agg(pg_get_indexdef(indexrelid, n, true), ',' ORDER BY n) FROM generate_series(1, indnkeyatts) n)
    FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = to_regclass(%1$s)
    UNION ALL SELECT conname, false, false, '' FROM pg_constraint WHERE conrelid = to_regclass(%1$s) AND contype IN ('c', 'f')""".formatted(Sql.literal(place.qualified())), Index::of);
        } catch (SQLException failure) {
            throw PostgresErrors.classify("inspect " + address, failure, step);
        }
    }
}
