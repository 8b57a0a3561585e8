"""Views of the kinds that a VM import meets: Forklift's, CDI's, Cozystack's and a simulated vCenter."""
