// Returns the item, changed or not, or null to filter it.
function process(item) {
  if (item.email === null || item.age < 18) {
    return null;
  }
  item.email = item.email.toLowerCase();
  return item;
}
