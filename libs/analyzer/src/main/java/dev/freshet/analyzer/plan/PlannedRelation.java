package dev.freshet.analyzer.plan;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A plan, and the names of its columns.
 *
 * @param fields what a star expands to and an unqualified name can refer to
 * @param qualifiedFields what a qualified name can refer to; they differ from {@code fields} after USING
 */
record PlannedRelation(PlanNode node, List<ScopeField> fields, List<ScopeField> qualifiedFields) {
    static final PlannedRelation SINGLE_ROW = new PlannedRelation(PlanNode.Values.SINGLE_ROW, List.of());

    PlannedRelation(PlanNode node, List<ScopeField> fields) {
        this(node, fields, fields);
    }

    /** The relation as the table {@code table}, with its first columns renamed and duplicate names numbered. */
    PlannedRelation withAlias(String table, List<String> columnNames) {
        List<ScopeField> renamed = new ArrayList<>();
        Set<String> usedNames = new HashSet<>();
        for (ScopeField field : fields) {
            String baseName = !field.isWildcard() && renamed.size() < columnNames.size()
                    ? columnNames.get(renamed.size())
                    : field.name();
            String name = baseName;
            for (int number = 1; !name.isEmpty() && !usedNames.add(name); number++) {
                name = baseName + "_" + number;
            }
            renamed.add(new ScopeField(table, name, field.value(), field.isWildcard()));
            if (field.isWildcard()) {
                // The unknown columns may have the names of later ones, which the engine then renames.
                break;
            }
        }
        return new PlannedRelation(node, renamed);
    }

    List<ScopeField> getFieldsOf(String table) {
        return qualifiedFields.stream()
                .filter(field -> field.table().equals(table))
                .toList();
    }

    /** Whether {@code identifier} may refer to one of its columns or tables. */
    boolean mayDefine(String identifier) {
        return fields.stream().anyMatch(field -> field.mayMatch(identifier))
                || !getFieldsOf(identifier).isEmpty();
    }
}
