/** The main pages, each with the key that follows `g` and the path of its icon. */
export const SECTIONS = [
  { page: "", title: "Overview", key: "o", icon: "M3 12h4l3-7 4 14 3-7h4" },
  { page: "lineage", title: "Lineage", key: "l", icon: "M3 9h6v6H3zM15 3h6v6h-6zM15 15h6v6h-6zM9 12h3M15 6h-3v12h3" },
  { page: "feeds", title: "Feeds", key: "f", icon: "M12 3v11M8 10l4 4 4-4M4 15v5h16v-5" },
  { page: "quality", title: "Quality", key: "q", icon: "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4" },
  { page: "resources", title: "Resources", key: "r", icon: "M5 20v-8M12 20V4M19 20V9" },
  { page: "sql", title: "SQL", key: "s", icon: "M4 6l6 6-6 6M13 18h7" },
];
